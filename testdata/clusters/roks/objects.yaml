apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: ad83d272-e1c4-4d8d-b025-6a13af0c6063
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
  clusterID: 68989f00-30a0-4656-87f7-71c548b06d2c
status:
  desired: {version: 4.15.35}
  history:
  - {state: Completed, version: 4.15.35, completionTime: "2025-06-01T10:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata:
  name: cluster
status:
  apiServerURL: https://api.billing.example.com:6443
  infrastructureName: billing-x7k2p
  controlPlaneTopology: External
  platformStatus: {type: IBMCloud}
---
apiVersion: v1
kind: Node
metadata:
  name: 10.240.0.7
  labels:
    ibm-cloud.kubernetes.io/worker-version: "4.15.35_1565_openshift"
    kubernetes.io/hostname: "10.240.0.7"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/master: ""
    node-role.kubernetes.io/worker: ""
    topology.kubernetes.io/region: "us-south"
spec:
  providerID: ibm://0a1b2c3d4e5f60718293a4b5c6d7e8f9///cr5e2ab0/kube-cr5e2ab0-w1
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
