{{- define "unpend.name" -}}
{{- contains "unpend" .Release.Name | ternary .Release.Name (printf "%s-unpend" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* For objects outside the release's namespace, where two releases of one name would collide. */}}
{{- define "unpend.wideName" -}}
{{- list (include "unpend.name" .) .Release.Namespace | uniq | join ":" -}}
{{- end -}}

{{- define "unpend.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (include "unpend.name" .) -}}
{{- end -}}

{{- define "unpend.selector" -}}
app.kubernetes.io/name: unpend
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* The start of a metadata block that ends in its labels, so that more can follow. */}}
{{- define "unpend.metadata" -}}
name: {{ include "unpend.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "unpend.selector" . | nindent 2 }}
{{- end -}}

{{- define "unpend.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "unpend.serviceAccount" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end -}}

{{/* These two are conditions: they give an empty string for false. */}}
{{- define "unpend.externalNATS" -}}
{{- if (.Values.config.nats | default dict).url }}yes{{ end -}}
{{- end -}}

{{- define "unpend.servesNATS" -}}
{{- if (.Values.config.nats | default dict).subscribers }}yes{{ end -}}
{{- end -}}

{{/* Covers only the keys that need a restart, because replacing the pod loses a store in an emptyDir. */}}
{{- define "unpend.restartChecksum" -}}
{{- $config := .Values.config -}}
{{- $keys := pick $config "cluster" "role" "nats" "history" -}}
{{- with ($config.web | default dict).listen }}{{ $_ := set $keys "web" . }}{{ end -}}
{{- list $keys ($config.log | default dict).format ($config.slack | default dict).appTokenFile | toJson | sha256sum -}}
{{- end -}}

{{/* OpenShift gives each namespace a range of IDs and refuses the image's own, so there it is left to choose. */}}
{{- define "unpend.podSecurityContext" -}}
{{- $context := .Values.podSecurityContext | default dict -}}
{{- if .Capabilities.APIVersions.Has "security.openshift.io/v1" -}}
{{- range $key := list "runAsUser" "runAsGroup" "fsGroup" -}}
{{- if eq (int (get $context $key)) 65532 }}{{ $context = omit $context $key }}{{ end -}}
{{- end -}}
{{- end -}}
{{- toYaml $context -}}
{{- end -}}
