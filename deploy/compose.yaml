# cp env.example .env, fill it in, then: docker compose up --detach --build
name: dropturk

# No `image`: services that build under one name collide. Each gets its own, and they share layers.
x-dropturk: &dropturk
  build: &build
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    DROPTURK_SECRET_KEY: ${DROPTURK_SECRET_KEY:?}
    DROPTURK_DATABASE_URL: postgres://dropturk:${POSTGRES_PASSWORD:?}@postgres/dropturk
    DROPTURK_REDIS_URL: redis://redis
    DROPTURK_S3_BUCKET: dropturk
    DROPTURK_S3_ENDPOINT_URL: http://storage:8333
    AWS_ACCESS_KEY_ID: dropturk
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    AWS_DEFAULT_REGION: us-east-1
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}
    bucket: {condition: service_completed_successfully}
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  proxy:
    image: caddy:2
    environment:
      DROPTURK_URL: ${DROPTURK_URL:?}
      DROPTURK_UPSTREAM: web:8000
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    networks: [front]
    restart: unless-stopped

  web:
    <<: *dropturk
    command: web --host 0.0.0.0
    networks: [front, default]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/readyz')"]
      start_period: 60s
      timeout: 30s

  ocr:
    <<: *dropturk
    command: worker --queues ocr,scans

  housekeeping:
    <<: *dropturk
    command: worker --queues housekeeping --processes 2

  training:
    <<: *dropturk
    build:
      <<: *build
      args: {EXTRAS: "[heic,train]"}
    command: worker --queues training --processes 1
    # Checkpoints, from which a run resumes.
    volumes: ["training:/data"]

  scheduler:
    <<: *dropturk
    command: scheduler

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: dropturk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    command: postgres -c max_connections=200 -c log_error_verbosity=terse
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, dropturk]
      interval: 5s
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 256mb
    restart: unless-stopped

  # It holds only messages, which are sent again if lost, so it keeps nothing on disk.
  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    restart: unless-stopped

  storage:
    image: chrislusf/seaweedfs:4.18
    # Only its S3 port asks for a key, so the others stay on loopback.
    # By default it keeps an erased file's bytes until 30% of their volume is garbage.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1
      -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
      -volume.max=0 -master.volumeSizeLimitMB=256 -master.garbageThreshold=0.000000001
    environment:
      AWS_ACCESS_KEY_ID: dropturk
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    volumes: ["files:/data"]
    restart: unless-stopped

  bucket:
    <<: *dropturk
    depends_on: [storage]
    entrypoint: [python, -c]
    command:
      - |
        import boto3
        s3 = boto3.client("s3", endpoint_url="http://storage:8333")
        if not s3.list_buckets().get("Buckets"):
            s3.create_bucket(Bucket="dropturk")
    restart: on-failure

networks:
  front:

volumes:
  certificates:
  database:
  files:
  training:
