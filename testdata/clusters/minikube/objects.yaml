apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 054358ce-fa61-4ad5-9519-90079af92856
---
apiVersion: v1
kind: Node
metadata:
  name: minikube
  labels:
    kubernetes.io/hostname: "minikube"
    kubernetes.io/os: "linux"
    minikube.k8s.io/name: "minikube"
    minikube.k8s.io/primary: "true"
    node-role.kubernetes.io/control-plane: ""
  annotations:
    kubeadm.alpha.kubernetes.io/cri-socket: "unix:///var/run/cri-dockerd.sock"
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
