# Stops the bot and leaves its pods idle, for a restore. docs/guides/operations.md has the steps.
spec:
  template:
    spec:
      containers:
        - name: watchmate
          command: [tini, --, sleep, infinity]
          startupProbe: null
          livenessProbe: null
          readinessProbe: null
