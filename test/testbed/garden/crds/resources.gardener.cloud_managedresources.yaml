# A stand-in: only what the tests depend on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: managedresources.resources.gardener.cloud}
spec:
  group: resources.gardener.cloud
  names: {kind: ManagedResource, plural: managedresources}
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
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true, required: [secretRefs]}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
