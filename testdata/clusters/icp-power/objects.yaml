apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 2a488faf-564e-446c-be7d-1a5270742ed9
---
apiVersion: v1
kind: Node
metadata:
  name: 192.0.2.21
  labels:
    kubernetes.io/hostname: "192.0.2.21"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/master: "true"
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: ppc64le, osImage: "Ubuntu 22.04.4 LTS"}
