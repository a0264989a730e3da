apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: c6475a17-1c16-4fc6-bf77-33d473f695ea
---
apiVersion: v1
kind: Node
metadata:
  name: capv-cp-9d2xq
  labels:
    kubernetes.io/hostname: "capv-cp-9d2xq"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/control-plane: ""
    node.cluster.x-k8s.io/esxi-host: "esxi-04.example.com"
spec:
  providerID: vsphere://4a8a08f0-9d37-4737-9564-9038408b5f33
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
