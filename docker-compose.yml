# The Kafka stack with two nodes: docker compose up --build --wait

x-drover: &drover
  image: ${COMPOSE_PROJECT_NAME}-drover
  pull_policy: never # The api service builds it.
  init: true # Reaps the processes that tasks orphan.
  restart: unless-stopped
  depends_on:
    kafka: { condition: service_healthy }
  healthcheck: &healthcheck
    test: [CMD, node, -e, "fetch('http://127.0.0.1:4647/health').then((answer) => process.exit(answer.ok ? 0 : 1))"]
    interval: 3s
    timeout: 10s
    retries: 5
    start_period: 3m

x-service-environment: &service-environment
  DROVER_KAFKA_BROKERS: kafka:9092
  DROVER_HEALTH_PORT: 4647

x-agent: &agent
  <<: *drover
  depends_on:
    api: { condition: service_started }
  environment:
    DROVER_ADDRESS: http://api:4646
    DROVER_DATA_DIR: /var/lib/drover
    DROVER_HEALTH_PORT: 4647
    # Declared, as in `drover dev`, so that a job places the same way on any machine.
    DROVER_CPU: 8000
    DROVER_MEMORY: 8192
    DROVER_DISK: 51200

services:
  kafka:
    image: apache/kafka:4.3.2
    restart: unless-stopped
    environment:
      CLUSTER_ID: ZHJvdmVyLWNvbXBvc2UwMQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,HOST://:9094,CONTROLLER://localhost:9093
      # A broker tells each client where to find it, so producers on the host need a listener of their own.
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092,HOST://127.0.0.1:${DROVER_KAFKA_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # A killed broker cannot register again until its old session ends.
      KAFKA_BROKER_SESSION_TIMEOUT_MS: 3000
      KAFKA_BROKER_HEARTBEAT_INTERVAL_MS: 500
    ports: ['127.0.0.1:${DROVER_KAFKA_PORT:-9092}:9094']
    volumes: ['kafka:/var/lib/kafka/data']
    healthcheck:
      <<: *healthcheck
      test: [CMD, nc, -z, 127.0.0.1, '9092'] # A broker opens its port only once the controller has let it in.

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: drover
      POSTGRES_PASSWORD: drover
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      <<: *healthcheck
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, drover]

  api:
    <<: *drover
    build: .
    command:
      - api
      - --bind=0.0.0.0
      - --insecure-no-acl # Only the other containers and this machine's loopback reach it.
      - --allow-host=api
      - --variables-key-file=/var/lib/drover/variables.key
      - --create-variables-key
    volumes: ['variables-key:/var/lib/drover']
    environment:
      DROVER_KAFKA_BROKERS: kafka:9092
      DROVER_DATABASE_URL: postgres://drover:drover@postgres/drover
    ports: ['127.0.0.1:${DROVER_PORT:-4646}:4646']
    depends_on:
      kafka: { condition: service_healthy }
      postgres: { condition: service_healthy }
    healthcheck:
      <<: *healthcheck
      test:
        - CMD
        - node
        - -e
        - fetch('http://127.0.0.1:4646/v1/status/leader').then((answer) => process.exit(Number(!answer.ok)))

  reconciler:
    <<: *drover
    command: [reconciler, --instance, reconciler-1]
    environment:
      <<: *service-environment
      DROVER_NODE_TIMEOUT: ${DROVER_NODE_TIMEOUT:-}
      DROVER_COLLECT_AFTER: ${DROVER_COLLECT_AFTER:-}
      DROVER_SNAPSHOT_EVERY: ${DROVER_SNAPSHOT_EVERY:-}

  drainer:
    <<: *drover
    command: [drainer]
    environment: *service-environment

  provisioner:
    <<: *drover
    command: [provisioner, --address, 'http://api:4646', --process-dir, /var/lib/drover]
    environment: *service-environment
    volumes: ['members:/var/lib/drover']

  node-1:
    <<: *agent
    command: [agent, --name, node-1]
    volumes: ['node-1:/var/lib/drover']

  node-2:
    <<: *agent
    command: [agent, --name, node-2]
    volumes: ['node-2:/var/lib/drover']

volumes:
  kafka:
  postgres:
  variables-key:
  members:
  node-1:
  node-2:
