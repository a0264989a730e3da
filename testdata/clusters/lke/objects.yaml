apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 13eb7b32-aa64-464c-9262-5db5e97e05c8
---
apiVersion: v1
kind: Node
metadata:
  name: lke123456-654321-0a1b2c
  labels:
    kubernetes.io/hostname: "lke123456-654321-0a1b2c"
    kubernetes.io/os: "linux"
    lke.linode.com/pool-id: "654321"
    topology.kubernetes.io/region: "us-ord"
    topology.linode.com/region: "us-ord"
spec:
  providerID: linode://61234567
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
