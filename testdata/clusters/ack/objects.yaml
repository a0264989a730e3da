apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 82d7ba7e-a655-42bb-9e5a-4e2153a66dae
---
apiVersion: v1
kind: Node
metadata:
  name: cn-hangzhou.192.0.2.8
  labels:
    ack.aliyun.com: "c1a2b3c4d5e6f"
    kubernetes.io/hostname: "cn-hangzhou.192.0.2.8"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/region: "cn-hangzhou"
spec:
  providerID: cn-hangzhou.i-bp1a2b3c4d5e6f7g8h9i
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
