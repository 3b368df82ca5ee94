{{- $name := include "watchmate.name" . }}
{{- $isSqlite := eq .Values.database "sqlite" }}
{{- $replicas := kindIs "invalid" .Values.replicas | ternary (ternary 1 2 $isSqlite) .Values.replicas -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "watchmate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.maintenance | ternary 1 $replicas }}
  {{- if or $isSqlite .Values.maintenance }}
  # The old bot must end first: a second on the same file is refused, and so is a restore beside it.
  strategy: {type: Recreate}
  {{- else }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  {{- end }}
  selector:
    matchLabels: {{- include "watchmate.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "watchmate.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        # Settings are read at start, so a change to them must restart the bot.
        checksum/config: {{ include "watchmate.config" . | sha256sum | quote }}
        {{- $scraping := dict "prometheus.io/scrape" "true" "prometheus.io/port" "8080" }}
        {{- mergeOverwrite $scraping (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "watchmate.account" . | quote }}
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
      {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- if $value }}
      {{ $key }}: {{- toYaml $value | nindent 8 }}
      {{- end }}
      {{- end }}
      {{- if not $isSqlite }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "watchmate.selector" . | nindent 14 }}
      {{- end }}
      containers:
        - name: watchmate
          image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          envFrom:
            - secretRef: {name: {{ .Values.existingSecret | quote }}}
          env:
            {{- include "watchmate.env" . | nindent 12 }}
            {{- with .Values.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: http, containerPort: 8080}
          {{- if .Values.maintenance }}
          command: [tini, --, sleep, infinity]
          {{- else }}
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
          {{- end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/watchmate, readOnly: true}
            - {name: home, mountPath: /var/lib/watchmate}
            - {name: tmp, mountPath: /tmp}
            {{- with .Values.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
        - name: home
          {{- if $isSqlite }}
          persistentVolumeClaim: {claimName: {{ .Values.persistence.existingClaim | default $name | quote }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
