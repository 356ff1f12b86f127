apiVersion: v2
name: unpend
description: Tells the team that owns a Pending pod why it is stuck, and what frees it.
type: application
# make dist replaces both with the release's version.
version: 0.0.0-dev
appVersion: dev
kubeVersion: ">=1.21.0-0"
keywords: [scheduler, pending, alerts, slack, nats]
