apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchmate
  labels: {app.kubernetes.io/name: watchmate}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: watchmate}
  template:
    metadata:
      labels: {app.kubernetes.io/name: watchmate}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: watchmate
      # Services' names would become WATCHMATE_… variables, which the bot reads as settings.
      enableServiceLinks: false
      # A stop waits up to a minute for an action that is under way.
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: watchmate
          image: watchmate
          envFrom:
            - secretRef: {name: watchmate}
          # These win over the Secret, which may have been made from a laptop's .env.
          env:
            - {name: WATCHMATE_CONFIG, value: /etc/watchmate/watchmate.yaml}
            - {name: WATCHMATE_DATA_DIR, value: /var/lib/watchmate/data}
            - {name: WATCHMATE_HTTP_HOST, value: 0.0.0.0}
            - {name: WATCHMATE_HTTP_PORT, value: "8080"}
            - {name: HOME, value: /var/lib/watchmate}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            # While one chat platform is down, a pod still stores webhooks and serves the other.
            httpGet: {path: "/readyz?exclude=chat", port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 2Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/watchmate, readOnly: true}
            - {name: home, mountPath: /var/lib/watchmate}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: watchmate}
        - name: home
          emptyDir: {}
        - name: tmp
          emptyDir: {}
