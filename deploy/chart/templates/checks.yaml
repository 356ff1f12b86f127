{{- /* Refuses at install what would otherwise be a crash loop, a setting without effect, or a secret in a ConfigMap. */ -}}
{{- $config := .Values.config }}
{{- $nats := $config.nats | default dict }}
{{- if or $config.http $config.leaderElection $nats.listen $nats.dataDir }}
{{- fail "the chart sets http, leaderElection, nats.listen and nats.dataDir itself; remove them from config" }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (not $nats.url) }}
{{- fail "replicas would each have a NATS server of their own, and each send every alert; set config.nats.url, or use one replica" }}
{{- end }}
{{- if and $nats.url (not $config.cluster) }}
{{- fail "clusters that share a NATS server need names of their own; set config.cluster" }}
{{- end }}
{{- if and $nats.url .Values.persistence.enabled }}
{{- fail "with config.nats.url, all state is in that NATS server; turn persistence off" }}
{{- end }}
{{- if and .Values.persistence.existingClaim (not .Values.persistence.enabled) }}
{{- fail "persistence.existingClaim would not be used; set persistence.enabled too" }}
{{- end }}
{{- if and $config.role (ne $config.role "all") (not $nats.url) }}
{{- fail "a watcher or a notifier needs a NATS server to share with its other half; set config.nats.url" }}
{{- end }}
{{- if contains "@" ($nats.url | default "") }}
{{- fail "config goes into a ConfigMap; leave the login out of config.nats.url, and put the whole URL in the Secret as UNPEND_NATS_URL" }}
{{- end }}
{{- if regexMatch "xoxb-|xapp-|hooks\\.slack\\.com/" (toJson $config) }}
{{- fail "config goes into a ConfigMap; put Slack's tokens and webhooks in the Secret that existingSecret names" }}
{{- end }}
{{- $web := $config.web | default dict }}
{{- if and $web.listen (or (.Values.web).enabled (not (regexMatch `^(127\.|localhost:|\[::1\]:)` $web.listen))) }}
{{- fail "config.web.listen is only for a loopback address, to reach by kubectl port-forward; for the Service, remove it and set web.enabled" }}
{{- end }}
