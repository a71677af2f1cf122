# The production stack on one machine. docs/deployment.md says what goes in .env.
name: memboard

x-memboard: &memboard
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    MEMBOARD_SECRET_KEY: ${MEMBOARD_SECRET_KEY:?set it in .env, as docs/deployment.md shows}
    DATABASE_URL: postgres://memboard:${POSTGRES_PASSWORD:?set it in .env}@postgres/memboard
    REDIS_URL: redis://redis:6379/0
    AWS_STORAGE_BUCKET_NAME: memboard
    AWS_ACCESS_KEY_ID: memboard
    AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:?set it in .env}
    AWS_S3_ENDPOINT_URL: http://store:8333
    # Browsers reach the store at another address than the containers do.
    MEMBOARD_S3_PUBLIC_URL: ${MEMBOARD_S3_PUBLIC_URL:-http://localhost:8333}
  depends_on:
    setup:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  healthcheck:
    disable: true

services:
  # Migrates, loads the published rows, and makes the bucket with its CORS and lifecycle rules.
  setup:
    <<: *memboard
    command: [memboard, setup]
    restart: on-failure:5
    depends_on:
      postgres:
        condition: service_healthy
      store:
        condition: service_healthy

  web:
    <<: *memboard
    command: [memboard, web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      disable: false

  # With a site judge in .env it also runs `memboard judge work`, on a Celery queue of its own.
  worker:
    <<: *memboard
    command: [memboard, worker]

  sweep:
    <<: *memboard
    command: [memboard, sweep]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: memboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=memboard]
      interval: 3s
      retries: 20

  # Keeps nothing, since the queue is in the database.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s
      retries: 20

  store:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: >-
      server -dir=/data -ip=store -ip.bind=0.0.0.0 -master.volumeSizeLimitMB=1024 -volume.max=0
      -s3 -s3.port=8333 -s3.port.iceberg=0 -s3.config=/etc/seaweedfs/s3.json
    configs:
      - source: store-keys
        target: /etc/seaweedfs/s3.json
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["archives:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 3s
      retries: 20

configs:
  store-keys:
    content: |
      {"identities": [{"name": "memboard", "actions": ["Admin", "Read", "Write", "List"],
        "credentials": [{"accessKey": "memboard", "secretKey": "${STORE_SECRET}"}]}]}

volumes:
  database:
  archives:
