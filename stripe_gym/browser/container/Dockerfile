ARG BASE
FROM $BASE
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      chromium-headless-shell fonts-liberation fonts-noto-cjk python3 \
 && rm -rf /var/lib/apt/lists /var/cache/apt
COPY stripe_gym /opt/stripe_gym
