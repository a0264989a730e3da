# For people who run census get, describe and report. Bind it for the whole hub, or in one cluster's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: open-cluster-management:census:view
  labels:
    {{- include "census.labels" . | nindent 4 }}
rules:
  - apiGroups: [census.open-cluster-management.io]
    resources: [clusterinventories, clusteraccesses]
    verbs: [get, list, watch]
  - apiGroups: [internal.open-cluster-management.io]
    resources: [managedclusterinfos]
    verbs: [get, list, watch]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters]
    verbs: [get, list, watch]
