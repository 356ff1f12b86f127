{{- if and .Values.rbac.create (ne (.Values.config.role | default "all") "notifier") }}
{{- /* A test holds these, and the two single objects below, to the rows in watcher/kinds. */}}
{{- $read := dict
  "" (list "pods" "nodes" "namespaces" "events" "replicationcontrollers" "persistentvolumeclaims" "persistentvolumes" "resourcequotas" "limitranges")
  "apps" (list "deployments" "replicasets" "statefulsets" "daemonsets" "controllerrevisions")
  "batch" (list "jobs" "cronjobs")
  "storage.k8s.io" (list "storageclasses" "csinodes" "csidrivers" "csistoragecapacities")
  "policy" (list "poddisruptionbudgets")
  "resource.k8s.io" (list "deviceclasses" "resourceslices" "resourceclaims" "resourceclaimtemplates")
  "scheduling.k8s.io" (list "priorityclasses")
  "node.k8s.io" (list "runtimeclasses")
  "karpenter.sh" (list "nodepools" "nodeclaims")
}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "unpend.wideName" . }}
  labels:
    {{- include "unpend.selector" . | nindent 4 }}
rules:
  {{- range $group, $resources := $read }}
  {{- range $.Values.rbac.omit }}{{ $resources = without $resources . }}{{ end }}
  {{- if $resources }}
  - apiGroups: [{{ quote $group }}]
    resources: [{{ join ", " $resources }}]
    verbs: [list, watch]
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "unpend.wideName" . }}
  labels:
    {{- include "unpend.selector" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "unpend.wideName" . }}
{{ include "unpend.subjects" . }}
{{- if not (has "leases" .Values.rbac.omit) }}
{{- $rule := dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "resourceNames" (list "kube-scheduler") "verbs" (list "list" "watch") }}
{{- include "unpend.role" (dict "root" . "name" (printf "%s:scheduler-lease" (include "unpend.wideName" .)) "namespace" "kube-system" "rules" (list $rule)) }}
{{- end }}
{{- if not (has "configmaps" .Values.rbac.omit) }}
{{- $rule := dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" (list "cluster-autoscaler-status") "verbs" (list "list" "watch") }}
{{- include "unpend.role" (dict "root" . "name" (printf "%s:autoscaler-status" (include "unpend.wideName" .)) "namespace" "kube-system" "rules" (list $rule)) }}
{{- end }}
{{- end }}
