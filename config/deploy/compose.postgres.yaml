# Two replicas, on PostgreSQL. Add POSTGRES_PASSWORD to .env, then from the top of the checkout:
#   docker compose --env-file .env -f config/deploy/compose.yaml \
#     -f config/deploy/compose.postgres.yaml up --detach --build
services:
  watchmate:
    deploy: {replicas: 2}
    environment:
      WATCHMATE_DATABASE_URL: postgresql://watchmate@postgres/watchmate
      # Apart from the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, and pass --env-file .env}
    # Each replica takes one of these ports.
    ports: !override ["127.0.0.1:8080-8089:8080"]
    volumes:
      # With no name, so that each replica has its own search indexes.
      - {type: volume, target: /var/lib/watchmate}
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: watchmate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, and pass --env-file .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which stays closed until the first start has made the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=watchmate]
      interval: 5s
      retries: 24
    restart: unless-stopped

volumes:
  postgres:
