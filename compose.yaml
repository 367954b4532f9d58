# Two replicas on PostgreSQL and a FalkorDB server: docker compose up --build --detach
# Beside the tokens, .env needs POSTGRES_PASSWORD and FALKORDB_PASSWORD. They go into URLs: openssl rand -hex 24
name: daybook

services:
  daybook:
    build: .
    deploy:
      replicas: 2
    env_file: .env
    environment:
      DAYBOOK_DATABASE_URL: postgresql://daybook:${POSTGRES_PASSWORD:?set it in .env}@postgres/daybook
      DAYBOOK_GRAPH_URL: redis://:${FALKORDB_PASSWORD:?set it in .env}@falkordb:6379
      # A .env that was written for a run on the host must not move these.
      DAYBOOK_HOME: /data
      DAYBOOK_HTTP_HOST: 0.0.0.0
      DAYBOOK_HTTP_PORT: 8750
    volumes:
      - /data # unnamed, so that each replica has its own
      - models:/models
    depends_on:
      postgres:
        condition: service_healthy
      falkordb:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 40s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: daybook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    # By default a failed statement is logged with its row, and so with people's words.
    command: postgres -c log_error_verbosity=terse -c log_min_error_statement=panic
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, daybook]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    stop_grace_period: 40s

  falkordb:
    image: falkordb/falkordb-server:v4.22.2
    environment:
      # A crash report and CMD_INFO's query log would both hold people's words.
      REDIS_ARGS: >-
        --requirepass ${FALKORDB_PASSWORD} --save 300 1 --stop-writes-on-bgsave-error no
        --loglevel warning --crash-log-enabled no
      FALKORDB_ARGS: CMD_INFO no RESULTSET_SIZE -1
      REDISCLI_AUTH: ${FALKORDB_PASSWORD}
    volumes:
      - falkordb:/var/lib/falkordb/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 2m
    restart: unless-stopped
    stop_grace_period: 40s

volumes:
  models:
  postgres:
  falkordb:
