# AWS clusters that have nodes in Ireland. The label also matches a cluster that spans regions.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: by-cloud-and-region
spec:
  predicates:
    - requiredClusterSelector:
        claimSelector:
          matchExpressions:
            - {key: platform.open-cluster-management.io, operator: In, values: [AWS]}
        labelSelector:
          matchLabels:
            census.open-cluster-management.io/region.eu-west-1: "true"
