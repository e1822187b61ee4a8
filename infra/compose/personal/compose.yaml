# Sojourn for one person or a household: one process on SQLite, with TLS by Caddy.
# Put SOJOURN_DOMAIN=NAME, and any other settings, in a file named .env beside this one.
name: sojourn

services:
  sojourn:
    image: sojourn
    build: { context: ../../.., dockerfile: infra/Dockerfile }
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    # /tmp is on disk, not in memory, as a file of several gigabytes waits there to be imported.
    volumes: [data:/data, /tmp]
    # For the dashboard on this machine, where Caddy passes only phones' routes.
    ports: ["127.0.0.1:3000:3000"]
    env_file: [{ path: .env, required: false }]
    environment:
      SOJOURN_PUBLIC_URL: https://${SOJOURN_DOMAIN:?Set SOJOURN_DOMAIN to the name that phones will use}
      SOJOURN_TRUSTED_PROXIES: private

  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", certificates:/data]
    environment:
      SOJOURN_DOMAIN: ${SOJOURN_DOMAIN}
      SOJOURN_EXPOSE: ${SOJOURN_EXPOSE:-everything}

volumes:
  data:
  certificates:
