{{- define "extension.name" -}}
gardener-extension-{{ .Values.extensionType }}
{{- end }}

{{- define "extension.image" -}}
{{- $tag := .Values.image.tag | default (ternary "" .Chart.AppVersion (ne .Values.image.digest "")) | replace "+" "_" }}
{{- required "image.repository is not set, and no census image is published; build and push one, and give its name" .Values.image.repository }}
{{- with $tag }}:{{ . }}{{ end }}
{{- with .Values.image.digest }}@{{ . }}{{ end }}
{{- end }}

{{- define "extension.labels" -}}
app.kubernetes.io/name: census
app.kubernetes.io/component: {{ include "extension.name" . }}
{{- end }}

{{/* The metadata of an object in the release's namespace. */}}
{{- define "extension.metadata" -}}
metadata:
  name: {{ include "extension.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "extension.labels" . | nindent 4 }}
{{- end }}

{{/*
A role for the service account, up to its rules, after its binding. It takes
(list $ NAMESPACE), and an empty namespace gives a ClusterRole.
*/}}
{{- define "extension.role" -}}
{{- $root := first . }}
{{- $namespace := last . }}
{{- $kind := ternary "ClusterRole" "Role" (eq $namespace "") }}
{{- $name := printf "%s:%s" (include "extension.name" $root) (lower $root.Values.part) }}
{{- $metadata := dict "name" $name "labels" (include "extension.labels" $root | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "extension.name" $root }}
    namespace: {{ $root.Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
{{- end }}
