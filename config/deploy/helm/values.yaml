# docs/guides/start-on-kubernetes.md has the steps.

image:
  # Required: where you pushed the image, such as registry.example.com/watchmate.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# A Secret of yours in the release's namespace. Each key becomes a variable, such as SLACK_BOT_TOKEN.
existingSecret: watchmate

# watchmate.yaml, as settings here or as a whole file: --set-file config=watchmate.yaml
# Settings with no `sources` read this cluster. Write a credential as ${NAME}, a key of the Secret.
config:

# sqlite: one pod with a volume.
# postgres: several pods, on the server that the Secret's WATCHMATE_DATABASE_URL names.
database: sqlite
# Default: 1 on SQLite, 2 on PostgreSQL.
replicas:
# Stops the bot, and leaves one idle pod with its data and settings, for `watchmate restore`.
maintenance: false

# For SQLite, which needs a local or block volume, not NFS. Uninstalling leaves the claim.
persistence:
  size: 10Gi
  # Default: the cluster's.
  storageClass: ""
  existingClaim: ""

serviceAccount:
  create: true
  # Default: the Deployment's name.
  name: ""
  annotations: {}

# By default it reads the whole cluster but for Secrets, and can change nothing.
# Whoever may patch a workload can make it run anything, so list only the namespaces that need it.
rbac:
  create: true
  # Custom resources to read too, such as {apiGroups: [kafka.strimzi.io], resources: [kafkas]}.
  alsoRead: []
  # Namespaces where it may restart, scale and roll back.
  act: []
  # Namespaces where it may set autoscaler bounds, set CPU and memory, and rerun Jobs.
  remedy: []
  # Namespaces in whose pods it may run the configured diagnostic commands.
  exec: []
  # Whether it may cordon nodes.
  cordon: false

# For webhooks from outside the cluster, and chat platforms in HTTP mode. Metrics are not exposed.
ingress:
  enabled: false
  host: ""
  className: ""
  # The Secret with the host's certificate.
  tlsSecret: ""
  annotations: {}

resources:
  requests: {cpu: 250m, memory: 2Gi}
  limits: {memory: 4Gi}

# These go into the pod as they are, for a proxy, a CA, an SSH key and the like.
env: []
volumes: []
volumeMounts: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
