{{- define "census.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion | toString }}
{{- end }}

{{- define "census.labels" -}}
app.kubernetes.io/name: census
app.kubernetes.io/component: manager
{{- end }}

{{- define "census.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: census-manager
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
