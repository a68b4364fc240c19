# The episode server. docs/episode-server.md says how to run it.
ARG BASE=debian:12-slim
FROM $BASE
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      bubblewrap ca-certificates chromium-headless-shell curl fonts-liberation fonts-noto-cjk git \
      jq libatomic1 libfaketime procps python3-venv sqlite3 tini tzdata \
 && rm -rf /var/lib/apt/lists /var/cache/apt \
 && useradd --create-home --uid 1000 gym \
 && python3 -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH UV_NO_CACHE=1 STRIPE_GYM_SANDBOX=bubblewrap

# The dependencies have a layer of their own, which an edit to the source leaves alone.
WORKDIR /opt/source
COPY constraints.txt pyproject.toml ./
RUN pip install --no-cache-dir --constraint constraints.txt uv \
 && uv pip install --python /opt/venv --compile-bytecode --constraints constraints.txt \
      --requirements pyproject.toml
COPY . ./
RUN uv pip install --python /opt/venv --compile-bytecode --no-deps .

USER gym
WORKDIR /home/gym
# Options for `prepare`, such as `--env ID`.
ARG PREPARE
ARG STRIPE_GYM_CONDA_CHANNEL
RUN stripe-gym prepare $PREPARE

EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["curl", "--silent", "--fail", "http://127.0.0.1:8000/health"]
# tini collects the processes that ended sandboxes and workers leave to the first one.
ENTRYPOINT ["tini", "--", "stripe-gym", "host", "--address", "0.0.0.0", "--port", "8000"]
