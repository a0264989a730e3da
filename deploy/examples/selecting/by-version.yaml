# Clusters on Kubernetes 1.33 or later.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: by-version
spec:
  predicates:
    - requiredClusterSelector:
        celSelector:
          celExpressions:
            - |
              managedCluster.status.clusterClaims.exists(c,
                c.name == 'kube-minor.census.open-cluster-management.io' &&
                !semver(c.value + '.0').isLessThan(semver('1.33.0')))
