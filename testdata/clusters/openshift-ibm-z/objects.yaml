apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 1f53eed1-f343-4664-8730-46e7d9c4b6bd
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
  clusterID: dc9bfff2-4b9d-485d-a141-c622cb706e34
status:
  desired: {version: 4.16.32}
  history:
  - {state: Completed, version: 4.16.32, completionTime: "2025-06-01T10:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata:
  name: cluster
status:
  apiServerURL: https://api.billing.example.com:6443
  infrastructureName: billing-x7k2p
  controlPlaneTopology: HighlyAvailable
  platformStatus: {type: None}
---
apiVersion: v1
kind: Node
metadata:
  name: lpar-m0
  labels:
    kubernetes.io/hostname: "lpar-m0"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/control-plane: ""
    node.openshift.io/os_id: "rhcos"
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: s390x, osImage: "Ubuntu 22.04.4 LTS"}
