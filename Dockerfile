FROM node:24-bookworm-slim AS build
WORKDIR /opt/drover
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY apps apps
COPY libs libs
RUN npx tsc -p tsconfig.json && npm run build:web

FROM node:24-bookworm-slim
WORKDIR /opt/drover
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund && install -d -o node -g node /var/lib/drover
COPY bin bin
COPY examples examples
COPY --from=build /opt/drover/dist dist
USER node
ENTRYPOINT ["node", "/opt/drover/bin/drover.js"]
