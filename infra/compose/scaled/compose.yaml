# The scaled backend on one machine. Add copies of a service with: docker compose up -d --scale processor=4
# docs/operating/operations.md shows how to make the file named .env that belongs beside this one.
name: sojourn-scaled

x-sojourn: &sojourn
  image: sojourn
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  # /tmp is on disk, not in memory, as a file of several gigabytes waits there to be imported.
  volumes: [/tmp]
  networks: [front, back]
  depends_on:
    nats: { condition: service_healthy }
    mongodb: { condition: service_healthy }
  env_file: [{ path: sojourn.env, required: false }]
  environment:
    SOJOURN_PUBLIC_URL: https://${SOJOURN_DOMAIN:?Set SOJOURN_DOMAIN to the name that phones will use}
    SOJOURN_SECRET: ${SOJOURN_SECRET:?Set SOJOURN_SECRET to 32 or more characters}
    SOJOURN_NATS_URL: nats://sojourn:pw-${NATS_PASSWORD:?Set NATS_PASSWORD to letters and digits}@nats:4222
    SOJOURN_MONGODB_URL: mongodb://sojourn:${MONGODB_PASSWORD:?Set MONGODB_PASSWORD to letters and digits}@mongodb:27017/sojourn
    SOJOURN_TRUSTED_PROXIES: private

services:
  collector: { <<: *sojourn, command: [serve, collector] }
  processor: { <<: *sojourn, command: [serve, processor] }
  injector: { <<: *sojourn, command: [serve, injector] }
  maintenance: { <<: *sojourn, command: [serve, maintenance] }
  api: { <<: *sojourn, command: [serve, api] }

  nats:
    image: nats:2.11-alpine
    restart: unless-stopped
    networks: [back]
    command: [--config, /etc/nats/nats.conf]
    volumes: ["./nats.conf:/etc/nats/nats.conf:ro", nats:/data]
    environment:
      # NATS parses the variable as configuration, where a leading digit would begin a number.
      NATS_PASSWORD: pw-${NATS_PASSWORD}
    healthcheck: { test: [CMD, nc, -z, 127.0.0.1, "4222"], interval: 5s, retries: 24 }

  mongodb:
    image: mongo:8.0
    restart: unless-stopped
    stop_grace_period: 60s
    networks: [back]
    # A replica set with passwords needs a key file. Its only member shares that with nobody, so each start makes one.
    entrypoint: [sh, -ec]
    command:
      - |
        (umask 077; head -c 48 /dev/urandom | base64 > /data/configdb/key)
        exec docker-entrypoint.sh mongod --config /etc/mongo/mongod.conf
    volumes:
      - ./mongod.conf:/etc/mongo/mongod.conf:ro
      - ./mongo-user.js:/docker-entrypoint-initdb.d/user.js:ro
      - ./mongo-ready.js:/etc/mongo/ready.js:ro
      - mongodb:/data/db
    environment:
      MONGO_INITDB_ROOT_USERNAME: root
      MONGO_INITDB_ROOT_PASSWORD: ${MONGODB_ROOT_PASSWORD:?Set MONGODB_ROOT_PASSWORD}
      MONGODB_PASSWORD: ${MONGODB_PASSWORD}
    healthcheck:
      # By its name, since the server that the image starts for its set-up listens on loopback only.
      test: [CMD, mongosh, --quiet, --host, mongodb, --file, /etc/mongo/ready.js]
      interval: 10s
      retries: 12

  caddy:
    image: caddy:2
    restart: unless-stopped
    networks: [front]
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", certificates:/data]
    environment:
      SOJOURN_DOMAIN: ${SOJOURN_DOMAIN}

networks:
  front:
  back: { internal: true }

volumes:
  nats:
  mongodb:
  certificates:
