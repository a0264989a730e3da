{{- if eq .Values.part "Seed" }}
{{- $type := .Values.extensionType }}
{{- include "extension.role" (list . "") }}
rules:
  - apiGroups: [extensions.gardener.cloud]
    resources: [clusters]
    verbs: [list, watch]
  - apiGroups: [extensions.gardener.cloud]
    resources: [extensions]
    verbs: [list, watch]
  # gardenlet names an Extension after its type.
  - apiGroups: [extensions.gardener.cloud]
    resources: [extensions, extensions/status]
    resourceNames: [{{ quote $type }}]
    verbs: [patch]
  # RBAC cannot limit create to a name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames:
      - shoot-access-{{ $type }}-fleet
      - shoot-access-{{ $type }}-inventory
      - managedresource-extension-{{ $type }}
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [resources.gardener.cloud]
    resources: [managedresources]
    verbs: [create]
  - apiGroups: [resources.gardener.cloud]
    resources: [managedresources]
    resourceNames: [extension-{{ $type }}]
    verbs: [get, list, watch, patch, delete]
{{- include "extension.role" (list . .Release.Namespace) }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ include "extension.name" . }}-leader]
    verbs: [get, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [gardener-extension-heartbeat]
    verbs: [get, patch]
  # The notes of deletions that could not wait for Fleet or the hub.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
{{- end }}
