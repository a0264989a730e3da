{{- if eq .Values.part "Fleet" }}
{{- range $namespace := prepend (.Values.fleet.allowedNamespaces | default list) .Values.fleet.namespace | uniq }}
{{- include "extension.role" (list $ $namespace) }}
rules:
  - apiGroups: [fleet.cattle.io]
    resources: [clusters]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
{{- end }}
{{- end }}
