version: "2"

run:
  timeout: 30m
  build-tags: [integrations]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - sloglint
    - unconvert
    - unparam
    - wastedassign

  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [revive]
        text: "^(exported|package-comments):"
        path: _test\.go$
      - linters: [forbidigo]
        path-except: ^test/

  settings:
    forbidigo:
      forbid:
        - pattern: \.Skip(f|Now)?$
          msg: a test that cannot run must fail; put a long run behind a build tag
    nolintlint:
      require-explanation: true
      require-specific: true

    # Who may import whom. The longest matching prefix decides.
    depguard:
      rules:
        everywhere:
          list-mode: lax
          files: [$all]
          deny:
            - pkg: k8s.io/kubernetes
              desc: it needs replace lines; use k8s.io/component-helpers
        product:
          list-mode: lax
          files: ["!$test", "!${base-path}/test/**"]
          deny:
            - pkg: github.com/unpend/unpend/test
              desc: only tests use the lab and the fakes
        wiring:
          list-mode: lax
          files: ["!$test", "!${base-path}/test/**", "!${base-path}/cmd/**", "!${base-path}/watcher/reconcile/**"]
          deny:
            - pkg: github.com/unpend/unpend/watcher/reconcile
              desc: only cmd wires up the loop
            - pkg: github.com/unpend/unpend/cmd
              desc: nothing imports the commands
        slack:
          list-mode: lax
          files: ["!$test", "!${base-path}/test/**", "!${base-path}/cmd/**", "!${base-path}/notify/slack/**"]
          deny:
            - pkg: github.com/unpend/unpend/notify/slack
              desc: the notifier knows sinks only through notify/sink
        slack-library:
          list-mode: lax
          files: ["!$test", "!${base-path}/test/**", "!${base-path}/notify/slack/**"]
          deny:
            - pkg: github.com/slack-go
              desc: use the client in notify/slack
        wire-types:
          list-mode: strict
          files: ["${base-path}/classifier/event/**", "!$test"]
          allow: [$gostd]
        leaves:
          list-mode: lax
          files: ["${base-path}/config/**", "${base-path}/classifier/cluster/**", "!$test"]
          deny:
            - pkg: github.com/unpend/unpend
              desc: config and classifier/cluster import nothing of ours
        classifier:
          list-mode: lax
          files: ["${base-path}/classifier/**", "!$test"]
          allow:
            - github.com/unpend/unpend/classifier
            - github.com/unpend/unpend/config
          deny:
            - pkg: github.com/unpend/unpend
              desc: the classifier knows only the settings
            - pkg: github.com/nats-io
              desc: the classifier does no I/O
            - pkg: k8s.io/client-go
              desc: the classifier does no I/O
        watcher:
          list-mode: lax
          files: ["${base-path}/watcher/**", "!$test"]
          deny:
            - pkg: github.com/unpend/unpend/notify
              desc: watcher/reconcile declares the interfaces that notify/bus fits
        notify:
          list-mode: lax
          files: ["${base-path}/notify/**", "!$test"]
          allow:
            - github.com/unpend/unpend/classifier/event
            - github.com/unpend/unpend/classifier/words
            - github.com/unpend/unpend/config
            - github.com/unpend/unpend/notify
          deny:
            - pkg: github.com/unpend/unpend
              desc: notifiers learn of incidents from NATS alone
