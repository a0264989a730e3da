# Clusters for which both rules of ../inventoryconfig.yaml are true.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: by-custom-rule
spec:
  predicates:
    - requiredClusterSelector:
        claimSelector:
          matchExpressions:
            - {key: pci-dss, operator: In, values: ["true"]}
            - {key: europe, operator: In, values: ["true"]}
