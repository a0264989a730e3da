apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 1af5c557-1bf8-4702-9b33-d30baa03d8d6
---
apiVersion: v1
kind: Node
metadata:
  name: rancher-cp-1
  labels:
    kubernetes.io/hostname: "rancher-cp-1"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/controlplane: "true"
  annotations:
    rke.cattle.io/internal-ip: "192.0.2.31"
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
