apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 24aa1c6f-fd65-4962-861f-6b2679a2b6e5
---
apiVersion: v1
kind: Node
metadata:
  name: 192.0.2.9
  labels:
    cloud.tencent.com/node-instance-id: "ins-1a2b3c4d"
    kubernetes.io/hostname: "192.0.2.9"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/region: "gz"
    topology.kubernetes.io/zone: "100003"
spec:
  providerID: qcloud:///100003/ins-1a2b3c4d
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
