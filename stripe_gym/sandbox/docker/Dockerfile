# The same toolchain that bubblewrap runs, built from the base's programs. Nothing else is kept.
ARG BASE
FROM $BASE AS build
ARG STRIPE_GYM_CONDA_CHANNEL
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      ca-certificates curl git jq libfaketime procps python3-venv sqlite3 tzdata \
 && python3 -m venv /builder \
 && /builder/bin/pip install --no-cache-dir filelock platformdirs rich uv
COPY stripe_gym /source/stripe_gym
RUN export STRIPE_GYM_CACHE=/cache UV_CACHE_DIR=/cache/uv PYTHONPATH=/source \
 && /builder/bin/python -c "from stripe_gym.sandbox.toolchain import *; root_file_system().rename('/toolchain')" \
 && rm -rf /cache
# Up to here, the images of all sets of packages share their layers.
ARG PACKAGES
RUN mkdir /packages && UV_NO_CACHE=1 PYTHONPATH=/source /builder/bin/python -m stripe_gym.sandbox.declared "$PACKAGES" /toolchain /packages

FROM scratch
COPY --from=build /toolchain /
COPY --from=build /packages /opt/packages
