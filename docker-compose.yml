# Put the settings in .env, as docs/deployment.md shows, and a TLS proxy in front of port 8000.
name: mtboard

x-site: &site
  build: .
  init: true
  restart: unless-stopped
  volumes: ["data:/data"]
  # So that what a command writes, such as a backup, outlasts the container.
  working_dir: /data
  environment:
    DATABASE_URL: postgres://mtboard:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres:5432/mtboard
    REDIS_URL: redis://redis:6379/0
    LEADERBOARD_URL: ${LEADERBOARD_URL:?set it to the site's https address}
    LEADERBOARD_SECRET_KEY: ${LEADERBOARD_SECRET_KEY:?set it to 50 random characters}
    EMAIL_URL: ${EMAIL_URL:?set it to your mail server}
    LEADERBOARD_MAIL_FROM: ${LEADERBOARD_MAIL_FROM:?set it to the sender's address}
  # Any other setting in .env is passed on as it is.
  env_file: [{ path: .env, required: false }]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-checked: &checked { interval: 30s, timeout: 15s, start_period: 60s }

x-worker: &worker
  <<: *site
  stop_grace_period: 30s

services:
  migrate:
    <<: *site
    command: mtboard migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *site
    command: mtboard serve --host 0.0.0.0 --port 8000 --workers 0
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *checked
      test: python -c "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"

  # A worker for each queue. This one scores uploads, and is the one to scale.
  worker:
    <<: *worker
    command: mtboard work --name worker --queues uploads
    healthcheck:
      <<: *checked
      test: celery --app leaderboard.celery inspect ping --timeout 5 --destination worker.uploads@$$(hostname)

  interactive:
    <<: *worker
    command: mtboard work --name worker --queues interactive
    healthcheck:
      <<: *checked
      test: celery --app leaderboard.celery inspect ping --timeout 5 --destination worker.interactive@$$(hostname)

  bulk:
    <<: *worker
    command: mtboard work --name worker --queues bulk
    healthcheck:
      <<: *checked
      test: celery --app leaderboard.celery inspect ping --timeout 5 --destination worker.bulk@$$(hostname)

  # For neural metrics: `docker compose --profile neural up`, or with a GPU `--profile neural-gpu`.
  models: &models
    <<: *worker
    profiles: [neural]
    build: { context: ., args: { REQUIREMENTS: requirements-neural.txt } }
    volumes: ["data:/data", "models:/models"]
    command: mtboard work --name worker --queues models
    healthcheck:
      <<: *checked
      test: celery --app leaderboard.celery inspect ping --timeout 5 --destination worker.models@$$(hostname)

  models-gpu:
    <<: *models
    profiles: [neural-gpu]
    gpus: all

  mail:
    <<: *worker
    command: mtboard work --name worker --queues mail
    healthcheck:
      <<: *checked
      test: celery --app leaderboard.celery inspect ping --timeout 5 --destination worker.mail@$$(hostname)

  sweeper:
    <<: *site
    command: mtboard sweep --heartbeat /tmp/swept
    healthcheck:
      <<: *checked
      test: find /tmp/swept -mmin -1 | grep -q .

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: mtboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to random letters and digits}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck: { test: pg_isready --host 127.0.0.1 --username mtboard, interval: 5s, retries: 20 }

  # It holds nothing that cannot be lost: the database has every job.
  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""]
    healthcheck: { test: redis-cli ping, interval: 5s }

volumes:
  data:
  database:
  # Downloaded models. It holds nothing that cannot be fetched again.
  models:
