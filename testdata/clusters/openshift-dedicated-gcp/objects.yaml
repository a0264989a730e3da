apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 30726b28-64d9-47e6-80a9-ac1528ace62d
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
  clusterID: 1751b881-29c9-40ef-9d89-bf78dbc76df0
status:
  desired: {version: 4.17.9}
  history:
  - {state: Completed, version: 4.17.9, completionTime: "2025-06-01T10:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata:
  name: cluster
status:
  apiServerURL: https://api.billing.example.com:6443
  infrastructureName: billing-x7k2p
  controlPlaneTopology: HighlyAvailable
  platformStatus: {type: GCP, gcp: {projectID: billing-prod, region: us-east1}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: subjectpermissions.managed.openshift.io
spec:
  group: managed.openshift.io
  scope: Cluster
  names: {plural: subjectpermissions, kind: SubjectPermission}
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
  name: billing-worker-b
  labels:
    kubernetes.io/hostname: "billing-worker-b"
    kubernetes.io/os: "linux"
    node.openshift.io/os_id: "rhcos"
spec:
  providerID: gce://billing-prod/us-east1-b/billing-worker-b
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
