apiVersion: v1
kind: ServiceAccount
{{ include "extension.metadata" . }}
