apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: d23a21bd-c288-43c0-b730-e06cffe8455b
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
  clusterID: e066ba13-9cf3-4426-a7fa-1e2dffaf0df0
status:
  desired: {version: 4.20.0-okd-scos.17}
  history:
  - {state: Completed, version: 4.20.0-okd-scos.17, completionTime: "2025-06-01T10:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata:
  name: cluster
status:
  apiServerURL: https://api.billing.example.com:6443
  infrastructureName: billing-x7k2p
  controlPlaneTopology: HighlyAvailable
  platformStatus: {type: BareMetal}
---
apiVersion: v1
kind: Node
metadata:
  name: rack1-m0
  labels:
    kubernetes.io/hostname: "rack1-m0"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/control-plane: ""
    node.openshift.io/os_id: "centos"
spec:
  providerID: baremetalhost:///openshift-machine-api/rack1-m0/ced6bfe1-f650-46b3-b859-4d37eb7850d2
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
