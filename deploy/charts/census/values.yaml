# One image holds the manager and the agent. Every managed cluster must be able to pull it.
image:
  repository: census
  # Default: the chart's appVersion.
  tag: ""

# Replicas elect a leader; the others stand by.
replicas: 1

resources:
  requests:
    cpu: 20m
    memory: 128Mi

# Copy the API URL and CA that an OpenShift spoke reports into its ManagedCluster.
# Whatever dials those clusters from the hub then trusts what the spoke said.
copyClientConfig: false

# Run the agent inside the manager for the cluster that the hub runs on.
selfManagement:
  enabled: false
  clusterName: local-cluster
  # For a hub that is a standalone control plane: a Secret in the release's
  # namespace whose key "kubeconfig" reaches that cluster.
  kubeconfigSecret: ""
