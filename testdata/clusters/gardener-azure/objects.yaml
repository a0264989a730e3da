apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: c1cc9a42-95d1-48e6-b4ab-244ff9fc4ac1
---
apiVersion: v1
kind: Node
metadata:
  name: shoot--dev--a-worker-z1
  labels:
    kubernetes.io/hostname: "shoot--dev--a-worker-z1"
    kubernetes.io/os: "linux"
    topology.kubernetes.io/region: "northeurope"
    worker.gardener.cloud/pool: "worker"
spec:
  providerID: azure:///subscriptions/5f1c9a02-77aa-4c3e-9d10-0b6f2a8e4c11/resourceGroups/billing/providers/Microsoft.Compute/virtualMachines/shoot--dev--a-worker-z1
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Garden Linux 1592.3"}
