# Settings come from the shell or from a .env file beside this one. See docs/deployment.md.
name: goldboard

services:
  app:
    build: &image
      context: .
      args:
        EXTRA_PACKAGES: ${EXTRA_PACKAGES:-}
    restart: unless-stopped
    # Time to finish the uploads in hand.
    stop_grace_period: 60s
    depends_on:
      db:
        condition: service_healthy
    ports:
      - "${GOLDBOARD_PUBLISH:-127.0.0.1:8000}:8000"
    volumes:
      - ./import:/import:ro
    environment: &settings
      GOLDBOARD_DATABASE_URL: postgresql://goldboard@db/goldboard
      # Outside the URL, where characters such as @ and / would need escaping.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
      # Without a value, a setting is passed on if it is set.
      GOLDBOARD_URL:
      GOLDBOARD_SITE_NAME:
      GOLDBOARD_NOTICE:
      GOLDBOARD_SIGNUP:
      GOLDBOARD_TRUSTED_PROXIES:
      GOLDBOARD_METRICS_TOKEN:
      GOLDBOARD_PARALLEL_UPLOADS:
      GOLDBOARD_JOBS: ${GOLDBOARD_JOBS:-0}  # the worker takes them
      GOLDBOARD_STALL_SECONDS:
      GOLDBOARD_SIGN_IN_FAILURES_PER_HOUR:
      GOLDBOARD_SIGN_UPS_PER_HOUR:
      GOLDBOARD_CHECKS_PER_HOUR:
      GOLDBOARD_COSTLY_REFUSALS_PER_HOUR:
      GOLDBOARD_SIGNUP_DOMAINS:
      GOLDBOARD_TEAM_SIGNUP:
      GOLDBOARD_PASSWORDS:
      GOLDBOARD_SECOND_FACTOR:
      GOLDBOARD_SMTP_URL:
      GOLDBOARD_MAIL_FROM:
      GOLDBOARD_CA_FILE:
      GOLDBOARD_OIDC_ISSUER:
      GOLDBOARD_OIDC_CLIENT_ID:
      GOLDBOARD_OIDC_CLIENT_SECRET:
      GOLDBOARD_OIDC_NAME:
      GOLDBOARD_OIDC_SIGNUP:
      GOLDBOARD_LABEL_UPLOADS:
      GOLDBOARD_MAX_DATA_FILE_BYTES:
      GOLDBOARD_MAX_DATA_BYTES:
      GOLDBOARD_MAX_UPLOAD_BYTES:
      GOLDBOARD_MAX_UPLOAD_SECONDS:
      GOLDBOARD_MAX_UPLOAD_MEMORY_BYTES:
      GOLDBOARD_MAX_SCORER_MEMORY_BYTES:
      GOLDBOARD_MAX_SCORER_DISK_BYTES:
      GOLDBOARD_MAX_INFLATED_BYTES:
      GOLDBOARD_MAX_MEMBERS:
      GOLDBOARD_MAX_ROW_BYTES:
      GOLDBOARD_MAX_COLUMNS:
      GOLDBOARD_MAX_JSON_DEPTH:
    logging: &rotated
      driver: local

  worker:
    build: *image
    command: ["goldboard", "worker"]
    restart: unless-stopped
    depends_on:
      db:
        condition: service_healthy
    environment: *settings
    # The scorers' sandbox needs user namespaces and a /proc of its own, which these profiles deny.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
      - no-new-privileges=true
    init: true  # reaps what a killed sandbox leaves
    volumes:
      - ./import:/import:ro
    healthcheck:
      disable: true  # the image's asks a web server
    logging: *rotated

  db:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: goldboard
      POSTGRES_PASSWORD: *password
    volumes:
      # From version 18 on, the image refuses a mount at /var/lib/postgresql/data.
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the socket already answers while the database is still being made.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "goldboard"]
      interval: 3s
      start_period: 60s
    logging: *rotated

volumes:
  database:
