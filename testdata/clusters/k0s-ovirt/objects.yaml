apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 55d4ff4c-861c-41cf-b0c6-19d5a6f19d99
---
apiVersion: v1
kind: Node
metadata:
  name: k0s-worker-0
  labels:
    kubernetes.io/hostname: "k0s-worker-0"
    kubernetes.io/os: "linux"
spec:
  providerID: ovirt://d9567975-2134-42d9-ab61-dbd7b91c4bcc
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
