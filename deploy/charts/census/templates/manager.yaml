{{- $self := .Values.selfManagement }}
{{- $selfSecret := and $self.enabled $self.kubeconfigSecret }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: census-manager
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "census.labels" . | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: census-manager
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "census.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "census.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "census.labels" . | nindent 8 }}
    spec:
      serviceAccountName: census-manager
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: {{ include "census.image" . | quote }}
          command: [/usr/local/bin/census, manager]
          args:
            - --namespace={{ .Release.Namespace }}
            - --agent-image={{ include "census.image" . }}
            - --health-address=:8081
            {{- if .Values.copyClientConfig }}
            - --copy-client-config
            {{- end }}
            {{- if $self.enabled }}
            - --self-management
            - --self-management-cluster-name={{ $self.clusterName }}
            {{- end }}
            {{- if $selfSecret }}
            - --self-management-kubeconfig=/var/run/self/kubeconfig
            {{- end }}
          ports:
            - name: health
              containerPort: 8081
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
      {{- if $selfSecret }}
          volumeMounts:
            - name: self-kubeconfig
              mountPath: /var/run/self
              readOnly: true
      volumes:
        - name: self-kubeconfig
          secret:
            secretName: {{ $self.kubeconfigSecret | quote }}
      {{- end }}
