# See docs/deployment.md. It needs DOMAIN and DATABASE_PASSWORD, in a file named .env beside this one.
name: artionym

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # which rotates its files

x-artionym: &artionym
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  environment:
    DATABASE_URL: postgresql://artionym:${DATABASE_PASSWORD:?set it in .env}@database/artionym
    BROKER_URL: redis://broker/0
    ARTIONYM_BASE_URL: https://${DOMAIN:?set it in .env}
    ARTIONYM_TRUSTED_PROXY: "*" # the site publishes no port, so only the proxy reaches it from outside
    ARTIONYM_LOG_LEVEL: info
  volumes:
    - data:/data
    - cache:/cache
  depends_on:
    database:
      condition: service_healthy
    broker:
      condition: service_started

services:
  proxy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

  site:
    <<: *artionym
    command: [start, --host, 0.0.0.0, --no-worker]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/')"]
      start_period: 2m

  quick-worker:
    <<: *artionym
    command: [worker, --queue, quick]

  # Trainings, imports and exports. Choose one of these two with --profile.
  cpu-worker:
    <<: *artionym
    command: [worker, --queue, long]
    profiles: [cpu]

  gpu-worker:
    <<: *artionym
    command: [worker] # both queues, so that it also embeds a large import
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  database:
    <<: *service
    image: postgres:15
    environment:
      POSTGRES_USER: artionym
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, artionym]
      interval: 5s

  broker:
    <<: *service
    image: redis:7.2
    command: [redis-server, --save, ""] # it holds nothing that the database does not

volumes:
  cache:
  certificates:
  data:
  database:
