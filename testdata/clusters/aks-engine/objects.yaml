apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: ab472fe1-6a98-44d7-b0bb-c37f5e6c6b75
---
apiVersion: v1
kind: Node
metadata:
  name: k8s-master-12345678-0
  labels:
    kubernetes.azure.com/cluster: "billing"
    kubernetes.azure.com/role: "master"
    kubernetes.io/hostname: "k8s-master-12345678-0"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/region: "eastus"
    topology.kubernetes.io/zone: "0"
spec:
  providerID: azure:///subscriptions/5f1c9a02-77aa-4c3e-9d10-0b6f2a8e4c11/resourceGroups/billing/providers/Microsoft.Compute/virtualMachines/k8s-master-12345678-0
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
