# One bot, on SQLite. Put watchmate.yaml and .env at the top of the checkout, then:
#   docker compose -f config/deploy/compose.yaml up --detach --build
name: watchmate

services:
  watchmate:
    image: watchmate
    build:
      context: ../..
      args: [TORCH_INDEX_URL, PIP_INDEX_URL, PYTHON_IMAGE]
    env_file: ../../.env
    environment:
      # These keep the image's values, whatever .env holds for runs outside the container.
      WATCHMATE_CONFIG: /etc/watchmate/watchmate.yaml
      WATCHMATE_DATA_DIR: /var/lib/watchmate/data
      WATCHMATE_HTTP_HOST: 0.0.0.0
      WATCHMATE_HTTP_PORT: "8080"
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - data:/var/lib/watchmate
      - type: bind
        source: ../../watchmate.yaml
        target: /etc/watchmate/watchmate.yaml
        read_only: true
        bind: {create_host_path: false}
    restart: unless-stopped
    # A stop waits up to a minute for an action that is under way.
    stop_grace_period: 90s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
