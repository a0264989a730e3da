apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: b4cffed0-92eb-4261-a77e-6f35f1797ab5
---
apiVersion: v1
kind: Node
metadata:
  name: edge-box-7
  labels:
    kubernetes.io/hostname: "edge-box-7"
    kubernetes.io/os: "linux"
    microk8s.io/cluster: "true"
    node.kubernetes.io/microk8s-controlplane: "microk8s-controlplane"
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
