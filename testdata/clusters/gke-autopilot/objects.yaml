apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 00cade84-d4a1-4c0d-8c70-5e4ac8f74101
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: allowlistedworkloads.auto.gke.io
spec:
  group: auto.gke.io
  scope: Cluster
  names: {plural: allowlistedworkloads, kind: AllowlistedWorkload}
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
  name: gk3-shop-pool-2-1a2b-x1
  labels:
    cloud.google.com/gke-nodepool: "pool-2"
    kubernetes.io/hostname: "gk3-shop-pool-2-1a2b-x1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/region: "europe-west4"
spec:
  providerID: gce://shop-prod/europe-west4-a/gk3-shop-pool-2-1a2b-x1
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
---
apiVersion: v1
kind: Node
metadata:
  name: gk3-shop-pool-2-1a2b-x2
  labels:
    cloud.google.com/gke-nodepool: "pool-2"
    kubernetes.io/hostname: "gk3-shop-pool-2-1a2b-x2"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/region: "europe-west4"
spec:
  providerID: gce://shop-prod/europe-west4-a/gk3-shop-pool-2-1a2b-x2
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
