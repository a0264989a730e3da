apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 69537f4c-d0ec-473d-a63c-7581c2d9c1e7
---
apiVersion: v1
kind: Node
metadata:
  name: desktop-control-plane
  labels:
    kubernetes.io/hostname: "desktop-control-plane"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/control-plane: ""
  annotations:
    kubeadm.alpha.kubernetes.io/cri-socket: "unix:///var/run/cri-dockerd.sock"
spec:
  providerID: kind://docker/desktop/desktop-control-plane
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Debian GNU/Linux 12 (bookworm)"}
