apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 4a270714-67ed-42c0-9263-d654baa239e7
---
apiVersion: v1
kind: Node
metadata:
  name: nodepool-a-node-1f2e3d
  labels:
    kubernetes.io/hostname: "nodepool-a-node-1f2e3d"
    kubernetes.io/os: "linux"
    node.k8s.ovh/type: "standard"
    topology.kubernetes.io/region: "GRA7"
    topology.kubernetes.io/zone: "nova"
spec:
  providerID: openstack:///9e3669d1-9b67-4bd5-b058-fd4664205d2a
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
