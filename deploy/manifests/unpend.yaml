# Written by make manifests from deploy/chart. Do not edit.
---
# Source: unpend/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unpend
  namespace: "unpend"
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"

---
# Source: unpend/templates/configmap.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: unpend
  namespace: "unpend"
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
data:
  unpend.yaml: |
    log:
      level: info

---
# Source: unpend/templates/rbac-read.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unpend
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
rules:
  - apiGroups: [""]
    resources: [pods, nodes, namespaces, events, replicationcontrollers, persistentvolumeclaims, persistentvolumes, resourcequotas, limitranges]
    verbs: [list, watch]
  - apiGroups: ["apps"]
    resources: [deployments, replicasets, statefulsets, daemonsets, controllerrevisions]
    verbs: [list, watch]
  - apiGroups: ["batch"]
    resources: [jobs, cronjobs]
    verbs: [list, watch]
  - apiGroups: ["karpenter.sh"]
    resources: [nodepools, nodeclaims]
    verbs: [list, watch]
  - apiGroups: ["node.k8s.io"]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: ["policy"]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: ["resource.k8s.io"]
    resources: [deviceclasses, resourceslices, resourceclaims, resourceclaimtemplates]
    verbs: [list, watch]
  - apiGroups: ["scheduling.k8s.io"]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: ["storage.k8s.io"]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities]
    verbs: [list, watch]
---
# Source: unpend/templates/rbac-read.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unpend
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unpend
subjects:
  - kind: ServiceAccount
    name: unpend
    namespace: "unpend"
---
# Source: unpend/templates/rbac-read.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unpend:scheduler-lease
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
rules:
  - apiGroups:
    - coordination.k8s.io
    resourceNames:
    - kube-scheduler
    resources:
    - leases
    verbs:
    - list
    - watch
---
# Source: unpend/templates/rbac-read.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unpend:autoscaler-status
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
rules:
  - apiGroups:
    - ""
    resourceNames:
    - cluster-autoscaler-status
    resources:
    - configmaps
    verbs:
    - list
    - watch
---
# Source: unpend/templates/rbac-read.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unpend:scheduler-lease
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unpend:scheduler-lease
subjects:
  - kind: ServiceAccount
    name: unpend
    namespace: "unpend"
---
# Source: unpend/templates/rbac-read.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unpend:autoscaler-status
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unpend:autoscaler-status
subjects:
  - kind: ServiceAccount
    name: unpend
    namespace: "unpend"

---
# Source: unpend/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: unpend
  namespace: "unpend"
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
spec:
  selector:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
  ports:
    - {name: http, port: 9464, targetPort: http}

---
# Source: unpend/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: unpend
  namespace: "unpend"
  labels:
    app.kubernetes.io/name: unpend
    app.kubernetes.io/instance: "unpend"
spec:
  replicas: 1
  strategy:
    # Two pods with a store each would both send every alert.
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: unpend
      app.kubernetes.io/instance: "unpend"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: unpend
        app.kubernetes.io/instance: "unpend"
      annotations:
        checksum/restart: "c13772838c67b97c5d291f8cbf02d61a0be4565684ef6515327518f25c1b10cb"
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: data
    spec:
      serviceAccountName: unpend
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: unpend
          image: "unpend:dev"
          imagePullPolicy: IfNotPresent
          args: [run]
          # Variables rather than flags, so that unpend doctor in this container has the same settings.
          env:
            - name: UNPEND_CONFIG
              value: /etc/unpend/config/unpend.yaml
            - name: UNPEND_HTTP_LISTEN
              value: ":9464"
            - name: UNPEND_NATS_DATA_DIR
              value: /var/lib/unpend
            - name: SLACK_BOT_TOKEN
              valueFrom:
                secretKeyRef: {name: "unpend", key: SLACK_BOT_TOKEN, optional: true}
            - name: SLACK_APP_TOKEN
              valueFrom:
                secretKeyRef: {name: "unpend", key: SLACK_APP_TOKEN, optional: true}
            - name: SLACK_WEBHOOK_URL
              valueFrom:
                secretKeyRef: {name: "unpend", key: SLACK_WEBHOOK_URL, optional: true}
            - name: ALERTMANAGER_PASSWORD
              valueFrom:
                secretKeyRef: {name: "unpend", key: ALERTMANAGER_PASSWORD, optional: true}
            - name: ALERTMANAGER_TOKEN
              valueFrom:
                secretKeyRef: {name: "unpend", key: ALERTMANAGER_TOKEN, optional: true}
          ports:
            - name: http
              containerPort: 9464
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/unpend/config, readOnly: true}
            - {name: secrets, mountPath: /etc/unpend/secrets, readOnly: true}
            - {name: data, mountPath: /var/lib/unpend}
      volumes:
        - name: config
          configMap:
            name: unpend
        - name: secrets
          secret:
            secretName: "unpend"
            optional: true
        - name: data
          emptyDir: {}
      tolerations:
        - effect: NoSchedule
          key: node-role.kubernetes.io/control-plane
          operator: Exists
        - effect: NoSchedule
          key: node-role.kubernetes.io/master
          operator: Exists
        - key: CriticalAddonsOnly
          operator: Exists
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kubernetes.io/os, operator: NotIn, values: [windows]}
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - {key: node-role.kubernetes.io/control-plane, operator: DoesNotExist}
                  - {key: node-role.kubernetes.io/master, operator: DoesNotExist}
