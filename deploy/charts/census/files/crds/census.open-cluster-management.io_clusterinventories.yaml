---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: clusterinventories.census.open-cluster-management.io
spec:
  group: census.open-cluster-management.io
  names:
    kind: ClusterInventory
    listKind: ClusterInventoryList
    plural: clusterinventories
    singular: clusterinventory
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.facts[?(@.name=="product.open-cluster-management.io")].value
      name: Product
      type: string
    - jsonPath: .status.facts[?(@.name=="platform.open-cluster-management.io")].value
      name: Platform
      type: string
    - jsonPath: .status.facts[?(@.name=="region.open-cluster-management.io")].value
      name: Region
      type: string
    - jsonPath: .status.facts[?(@.name=="kubeversion.open-cluster-management.io")].value
      name: Version
      type: string
    - jsonPath: .status.nodes.total
      name: Nodes
      type: integer
    - jsonPath: .status.nodes.ready
      name: Ready
      type: integer
    - jsonPath: .status.conditions[?(@.type=="ManagedClusterConditionAvailable")].status
      name: Available
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ClusterInventory holds a cluster's facts with their evidence, and its totals.
          Its name and its namespace are both the cluster's name.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is written by the hub.
            properties:
              yieldTo:
                description: |-
                  YieldTo names the add-on that keeps the cluster's ManagedClusterInfo and the
                  claims that both know: work-manager, or nothing.
                maxLength: 253
                type: string
            type: object
          status:
            description: Status is written by the cluster's agent; the hub adds conditions.
            properties:
              capacity:
                description: Capacity sums all nodes. It is unset until they have
                  been read.
                properties:
                  installed:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: Installed is the cpu and memory of all nodes.
                    maxProperties: 64
                    type: object
                  workers:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: Workers is the cpu and memory of the workers, and
                      on OpenShift their CPU sockets.
                    maxProperties: 64
                    type: object
                type: object
              conditions:
                description: Conditions holds census's conditions and a copy of the
                  ManagedCluster's.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              facts:
                description: Facts are what census concluded, by name.
                items:
                  description: Fact is one conclusion and its reason.
                  properties:
                    evidence:
                      description: Evidence is what decided the value.
                      properties:
                        field:
                          description: Field is the path of the field in that object.
                          maxLength: 512
                          type: string
                        object:
                          description: |-
                            Object is "Kind/name", "Kind/namespace/name", a kind alone for all of its
                            objects, or the path of an API endpoint.
                          maxLength: 512
                          type: string
                      type: object
                    name:
                      description: Name is the name of the ClusterClaim that carries
                        the fact.
                      maxLength: 253
                      type: string
                    observed:
                      description: Observed is what the cluster shows now, when a
                        retained value differs.
                      maxLength: 1024
                      type: string
                    retained:
                      description: |-
                        Retained is set when the value is kept from earlier, and says why:
                        Unknown, Settling, EvidenceLost or Immutable.
                      maxLength: 64
                      type: string
                    value:
                      description: Value is the value that census publishes.
                      maxLength: 1024
                      type: string
                  required:
                  - name
                  - value
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              nodes:
                description: Nodes counts all nodes. It is unset until they have been
                  read.
                properties:
                  controlPlane:
                    description: ControlPlane counts the nodes with a control-plane
                      role.
                    format: int32
                    type: integer
                  ready:
                    description: Ready counts the nodes whose Ready condition is True.
                    format: int32
                    type: integer
                  schedulable:
                    description: Schedulable counts the Ready nodes that are not cordoned
                      and have a network.
                    format: int32
                    type: integer
                  total:
                    description: Total counts every node.
                    format: int32
                    type: integer
                  workers:
                    description: |-
                      Workers counts the nodes with the worker role, or with neither a
                      control-plane nor the infra role.
                    format: int32
                    type: integer
                required:
                - controlPlane
                - ready
                - schedulable
                - total
                - workers
                type: object
              variants:
                description: Variants say more exactly what the product is. They are
                  not claims.
                items:
                  description: Variant is a form of the product. A cluster can have
                    several.
                  properties:
                    evidence:
                      description: Evidence is what showed the variant.
                      properties:
                        field:
                          description: Field is the path of the field in that object.
                          maxLength: 512
                          type: string
                        object:
                          description: |-
                            Object is "Kind/name", "Kind/namespace/name", a kind alone for all of its
                            objects, or the path of an API endpoint.
                          maxLength: 512
                          type: string
                      type: object
                    name:
                      description: Name is Hosted, OKD, AutoMode, Fargate, Hybrid
                        or Autopilot. More may come.
                      maxLength: 64
                      type: string
                    retained:
                      description: |-
                        Retained is set when the variant is kept from earlier, and says why:
                        Unknown or EvidenceLost.
                      maxLength: 64
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
