{{- if and .Values.rbac.create (include "unpend.externalNATS" .) }}
{{- $name := include "unpend.name" . }}
{{- $leases := dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") }}
{{- /* RBAC cannot limit create to one name. */}}
{{- $create := merge (dict "verbs" (list "create")) $leases }}
{{- $hold := merge (dict "verbs" (list "get" "update") "resourceNames" (list $name)) $leases }}
{{- include "unpend.role" (dict "root" . "name" $name "namespace" .Release.Namespace "rules" (list $create $hold)) }}
{{- end }}
