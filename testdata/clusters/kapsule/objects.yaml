apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 58d3dfdb-a6ff-4092-b8dc-6b193f458c70
---
apiVersion: v1
kind: Node
metadata:
  name: scw-shop-default-1a2b3c
  labels:
    k8s.scaleway.com/kapsule: "8ce4b16b-22b5-4894-aa86-c421e8759df3"
    kubernetes.io/hostname: "scw-shop-default-1a2b3c"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/region: "fr-par"
spec:
  providerID: scaleway://instance/fr-par-1/03c7c0ac-e395-4801-82db-07ae2c30f034
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
