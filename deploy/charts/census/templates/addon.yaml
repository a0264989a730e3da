apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  name: census
  labels:
    {{- include "census.labels" . | nindent 4 }}
spec:
  addOnMeta:
    displayName: census
    description: Publishes what each cluster is, as ClusterClaims and inventory
  installStrategy:
    type: Manual
