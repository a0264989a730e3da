# What the manager needs on the Fleet manager's cluster to copy facts to labels.
# Repeat the Role and its binding for each of fleetFacts.namespaces.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: census-facts
  namespace: fleet-default
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: census-facts
  namespace: fleet-default
rules:
  - apiGroups: [fleet.cattle.io]
    resources: [clusters]
    verbs: [list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: census-facts
  namespace: fleet-default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: census-facts
subjects:
  - kind: ServiceAccount
    name: census-facts
    namespace: fleet-default
