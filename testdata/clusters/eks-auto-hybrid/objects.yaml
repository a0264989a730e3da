apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: 4bca93f5-bf70-4135-8513-b3728c5b7934
---
apiVersion: v1
kind: Node
metadata:
  name: i-0a1b2c3d4e5f60718
  labels:
    eks.amazonaws.com/compute-type: "auto"
    kubernetes.io/hostname: "i-0a1b2c3d4e5f60718"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/region: "us-west-2"
spec:
  providerID: aws:///us-west-2a/i-0a1b2c3d4e5f60718
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
---
apiVersion: v1
kind: Node
metadata:
  name: mi-0f9e8d7c6b5a43210
  labels:
    eks.amazonaws.com/compute-type: "hybrid"
    kubernetes.io/hostname: "mi-0f9e8d7c6b5a43210"
    kubernetes.io/os: "linux"
spec:
  providerID: eks-hybrid:///us-west-2/payments/mi-0f9e8d7c6b5a43210
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
