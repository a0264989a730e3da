apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
  uid: a357c63d-ef67-4b72-baae-99b1bb840c15
---
apiVersion: v1
kind: Node
metadata:
  name: tkc-cp-5x7k2
  labels:
    kubernetes.io/hostname: "tkc-cp-5x7k2"
    kubernetes.io/os: "linux"
    node-role.kubernetes.io/control-plane: ""
    run.tanzu.vmware.com/kubernetesDistributionVersion: "v1.27.11"
spec:
  providerID: vsphere://e358efa4-89f5-4062-b10d-d7316b65649e
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions:
  - {type: Ready, status: "True"}
  nodeInfo: {architecture: amd64, osImage: "Ubuntu 22.04.4 LTS"}
