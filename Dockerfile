FROM python:3.13-slim AS build
RUN pip install --no-cache-dir "uv>=0.13,<0.14"
WORKDIR /source
COPY . .
# Such as plug-ins. See docs/deployment.md.
ARG EXTRA_PACKAGES=""
RUN uv venv --no-python-downloads /opt/goldboard \
    && uv pip install --python /opt/goldboard --compile-bytecode --no-cache \
        --constraints .docker/constraints.txt ".[math]" $EXTRA_PACKAGES

FROM python:3.13-slim
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home goldboard \
    && install -d -o goldboard -g goldboard -m 700 /data
COPY --from=build /opt/goldboard /opt/goldboard
ENV PATH=/opt/goldboard/bin:$PATH GOLDBOARD_DATA_DIR=/data
USER goldboard
WORKDIR /home/goldboard
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=6); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["goldboard", "serve", "--host", "0.0.0.0", "--port", "8000"]
