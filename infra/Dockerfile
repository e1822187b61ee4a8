# From the project's root: docker build -f infra/Dockerfile -t sojourn .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts --no-audit
RUN node scripts/build.js
# The workspaces are bundled into the command, so only the root's runtime dependencies stay.
RUN npm pkg delete devDependencies workspaces && npm prune --ignore-scripts --no-audit
RUN mkdir -p /app && cp -r --parents LICENSE package.json node_modules packages/cli/bin packages/cli/dist services/dashboard/dist /app

FROM node:22-bookworm-slim
COPY --from=build /app /app
RUN ln -s /app/packages/cli/bin/sojourn.js /usr/local/bin/sojourn && install -d -o 1000 -g 1000 -m 700 /data
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 SOJOURN_DATA_DIR=/data
USER 1000:1000
WORKDIR /data
EXPOSE 3000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.PORT + '/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["sojourn"]
CMD ["serve"]
