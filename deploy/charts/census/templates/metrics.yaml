{{- if include "census.servesMetrics" . }}
apiVersion: v1
kind: Service
metadata:
  name: census-manager-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "census.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "census.labels" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
{{- end }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: census-manager
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "census.labels" . | fromYaml) (.Values.serviceMonitor.labels | default dict) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "census.labels" . | nindent 6 }}
  endpoints:
    - port: metrics
      path: /metrics
      {{- with .Values.serviceMonitor.interval }}
      interval: {{ . }}
      {{- end }}
{{- end }}
