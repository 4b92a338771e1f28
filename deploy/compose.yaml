# Copy compose.env to .env in this folder and fill it in. Then: docker compose up --build
name: whiteout

x-settings: &settings
  WHITEOUT_BROKER_URL: redis://redis:6379/0
  WHITEOUT_DATABASE_URL: postgresql://whiteout:${POSTGRES_PASSWORD:?set it in .env}@postgres/whiteout
  WHITEOUT_STORAGE_URL: ${WHITEOUT_STORAGE_URL:-/files}

x-whiteout: &whiteout
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  env_file: [.env] # any other WHITEOUT_* or AWS_* setting
  cap_drop: [ALL]
  volumes: [files:/files]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *whiteout
  command: [worker]
  stop_grace_period: 140s # more than WHITEOUT_DRAIN_SECONDS
  healthcheck:
    # A worker touches this file each time that it checks in with the database.
    test: [CMD-SHELL, 'test -n "$$(find /data/scratch -name alive -mmin -1)"']
    interval: 15s
    start_period: 60s

services:
  api:
    <<: *whiteout
    environment:
      <<: *settings
      WHITEOUT_API_KEYS: ${WHITEOUT_API_KEYS:?set it in .env}
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *worker
    profiles: [gpu]
    environment:
      <<: *settings
      WHITEOUT_VLM_URL: ${WHITEOUT_VLM_URL:-http://vllm:8001/v1}

  worker-cpu:
    <<: *worker
    profiles: [cpu]
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args: { EXTRAS: local }
    environment:
      <<: *settings
      WHITEOUT_VLM_URL: ${WHITEOUT_VLM_URL:-embedded}
    volumes: [files:/files, cache:/home/whiteout/.cache]

  vllm:
    profiles: [gpu]
    image: vllm/vllm-openai:${VLLM_VERSION:-v0.32.0}
    restart: unless-stopped
    command:
      - ${WHITEOUT_MODEL:-Qwen/Qwen3-VL-8B-Instruct}
      - --host=0.0.0.0
      - --port=8001
      # The next two are for Qwen. `whiteout vllm --dry-run --model NAME` shows the flags for another model.
      - --max-model-len=12288
      - --mm-processor-kwargs={"max_pixels":2097152}
      - --max-num-seqs=32
      - --limit-mm-per-prompt={"image":1,"video":0}
      - --mm-processor-cache-gb=0
      - --generation-config=vllm
    environment:
      HF_TOKEN: ${HF_TOKEN:-} # for a gated model
      VLLM_NO_USAGE_STATS: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
      ORT_DISABLE_TELEMETRY: "1"
    shm_size: 8gb
    volumes: [weights:/root/.cache]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8001/health')"]
      interval: 15s
      start_period: 30m # the first start downloads 18 GB

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It saves nothing, since the queue is in PostgreSQL.
    command: [redis-server, --maxmemory-policy, noeviction, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: whiteout
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, whiteout]
      interval: 5s
      start_period: 30s

volumes:
  cache:
  database:
  files:
  weights:
