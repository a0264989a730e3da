apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 82796019-4544-4620-8aca-058409ec2f95
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterversions.config.openshift.io
spec:
  group: config.openshift.io
  scope: Cluster
  names: {plural: clusterversions, kind: ClusterVersion}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: infrastructures.config.openshift.io
spec:
  group: config.openshift.io
  scope: Cluster
  names: {plural: infrastructures, kind: Infrastructure}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
spec:
  clusterID: d758633a-2a00-4ab3-a39e-946a5b45fd96
status:
  desired: {version: 4.18.4}
  history:
  - {state: Completed, version: 4.18.4, completionTime: "2025-06-01T10:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata:
  name: cluster
status:
  apiServerURL: https://api.billing.example.com:6443
  infrastructureName: billing-x7k2p
  controlPlaneTopology: External
  platformStatus: {type: KubeVirt}
---
apiVersion: v1
kind: Node
metadata:
  name: tenant-a-8x2kq
  labels:
    kubernetes.io/hostname: "tenant-a-8x2kq"
    kubernetes.io/os: "linux"
    node.openshift.io/os_id: "rhcos"
spec:
  providerID: kubevirt://tenant-a-8x2kq
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
