# Clusters in Europe (a rule of ../inventoryconfig.yaml) with 8 usable H100s, on Kubernetes 1.33 or later.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: all-together
spec:
  predicates:
    - requiredClusterSelector:
        claimSelector:
          matchExpressions:
            - {key: europe, operator: In, values: ["true"]}
        celSelector:
          celExpressions:
            - |
              managedCluster.status.clusterClaims.exists(c,
                c.name == 'gpu-model.census.open-cluster-management.io' && c.value.lowerAscii().contains('h100'))
            - |
              managedCluster.status.clusterClaims.exists(c,
                c.name == 'gpu-count.census.open-cluster-management.io' && int(c.value) >= 8)
            - |
              managedCluster.status.clusterClaims.exists(c,
                c.name == 'kube-minor.census.open-cluster-management.io' &&
                !semver(c.value + '.0').isLessThan(semver('1.33.0')))
