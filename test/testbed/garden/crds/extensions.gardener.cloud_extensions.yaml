# A stand-in: only what the tests depend on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: extensions.extensions.gardener.cloud}
spec:
  group: extensions.gardener.cloud
  names: {kind: Extension, plural: extensions}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true, required: [type]}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                lastOperation: {type: object, x-kubernetes-preserve-unknown-fields: true, required: [type, state, progress, description, lastUpdateTime]}
                lastError: {type: object, x-kubernetes-preserve-unknown-fields: true, required: [description]}
