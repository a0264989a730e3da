# census on every cluster, and a newer agent on the canaries. See placements.yaml.
agentConfig:
  customizedVariables:
    - {name: logLevel, value: "2"}
installStrategy:
  type: Placements
  placements:
    - namespace: census
      name: fleet
      rolloutStrategy:
        type: Progressive
        progressive: {maxConcurrency: 25%, minSuccessTime: 5m, progressDeadline: 15m, maxFailures: 10%}
    # Where two placements select a cluster, the later one counts.
    - namespace: census
      name: canary
      agentConfig:
        customizedVariables:
          - {name: image, value: "registry.example.com/census:v2"}
