apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: f6c2547c-3984-4e2c-af69-0641863a0463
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
  clusterID: f0a05f14-b1ed-40e3-a897-a16adc1ea48c
status:
  desired: {version: 4.16.30}
  history:
  - {state: Completed, version: 4.16.30, completionTime: "2025-06-01T10:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata:
  name: cluster
status:
  apiServerURL: https://api.billing.example.com:6443
  infrastructureName: billing-x7k2p
  controlPlaneTopology: HighlyAvailable
  platformStatus: {type: Azure}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.aro.openshift.io
spec:
  group: aro.openshift.io
  scope: Cluster
  names: {plural: clusters, kind: Cluster}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: v1
kind: Node
metadata:
  name: billing-master-0
  labels:
    kubernetes.io/hostname: "billing-master-0"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/control-plane: ""
    node.openshift.io/os_id: "rhcos"
    topology.kubernetes.io/region: "westeurope"
spec:
  providerID: azure:///subscriptions/5f1c9a02-77aa-4c3e-9d10-0b6f2a8e4c11/resourceGroups/billing/providers/Microsoft.Compute/virtualMachines/billing-master-0
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
