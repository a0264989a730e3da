# The cluster with the most free memory; without podRequests in an InventoryConfig, the most usable memory.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: by-free-memory
spec:
  numberOfClusters: 1
  predicates:
    - requiredClusterSelector:
        celSelector:
          celExpressions:
            # A stale cluster has no score, and OCM would rank it as 0, above every small cluster.
            - managedCluster.scores('census').exists(s, s.name == 'memory')
  prioritizerPolicy:
    mode: Exact
    configurations:
      - scoreCoordinate:
          type: AddOn
          addOn: {resourceName: census, scoreName: memory}
        weight: 1
      # Add this to keep a workload where it is, though its own requests lower that cluster's score.
      # - scoreCoordinate: {builtIn: Steady}
      #   weight: 1
