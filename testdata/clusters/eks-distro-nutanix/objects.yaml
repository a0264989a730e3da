apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 5f7b67e3-91e2-4c61-881b-fce64fdb0302
---
apiVersion: v1
kind: Node
metadata:
  name: eksd-cp-0
  labels:
    kubernetes.io/hostname: "eksd-cp-0"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/control-plane: ""
spec:
  providerID: nutanix://7b8b965a-d4bc-40e4-9ab5-1de7b31363a1
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
