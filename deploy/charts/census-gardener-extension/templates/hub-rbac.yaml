{{- if eq .Values.part "Hub" }}
{{- $name := include "extension.name" . }}
{{- include "extension.role" (list . "") }}
rules:
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters]
    verbs: [get, list, watch, create, patch, delete]
  # OCM's webhook checks these two.
  - apiGroups: [register.open-cluster-management.io]
    resources: [managedclusters/accept]
    verbs: [update]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclustersets/join]
    resourceNames: [{{ .Values.hub.clusterSet | default "default" | quote }}]
    verbs: [create]
  - apiGroups: [census.open-cluster-management.io]
    resources: [clusteraccesses]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [namespaces, secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [census-gardener-token]
    verbs: [get, list, watch, patch, delete]
---
# What RBAC cannot say. Without it a seed could change any cluster, and
# have Kubernetes fill its Secret with any service account's token.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "extension.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: ["", cluster.open-cluster-management.io, census.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [secrets, managedclusters, clusteraccesses]
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    - name: the-extension
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}'
  validations:
    - expression: >-
        oldObject == null ||
        has(oldObject.metadata.annotations) && 'census.open-cluster-management.io/owner' in oldObject.metadata.annotations
      message: the Gardener extension may change only what it made
      reason: Forbidden
    - expression: >-
        object == null || request.resource.resource != 'secrets' ||
        object.metadata.name == 'census-gardener-token' && dyn(object).type == 'Opaque'
      message: the Gardener extension may write no Secret but the Opaque census-gardener-token
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "extension.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
