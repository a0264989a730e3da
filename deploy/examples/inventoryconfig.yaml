# Try it with: census scan --config inventoryconfig.yaml
apiVersion: census.open-cluster-management.io/v1alpha1
kind: InventoryConfig
metadata:
  name: fleet
  namespace: census
spec:
  rules:
    # Without exists(), a cluster that has no workers would pass.
    - name: pci-dss
      expression: |
        nodes.exists(n, n.worker) &&
        nodes.all(n, !n.worker || n.labels[?'example.com/pci'].orValue('') == 'true')
    - name: europe
      expression: |
        size(facts.regions) > 0 &&
        facts.regions.all(r, r.matches('^(eu-|europe-|france|germany|italy|norway|poland|spain|sweden|switzerland|uk)|europe$'))
  # Score clusters by what pods leave free.
  podRequests: true
