#!/usr/bin/env bash
# Runs a private Docker engine in FOLDER until its input ends, for the tests and the benchmark.
# It pulls nothing. Once it is ready, it prints the variables that point stripe_gym at it.
set -euo pipefail
((EUID == 0)) || exec sudo "$0" "$@"
folder=$(realpath --canonicalize-missing "${1:?usage: docker_engine.sh FOLDER}")
base=stripe-gym-base:bookworm
export DOCKER_HOST=unix://$folder/docker.sock PATH=$PATH:/usr/sbin

mkdir --parents "$folder"
# A second run waits its turn. It would otherwise use the first one's engine, until that ends.
exec {turn}>"$folder/lock"
flock $turn
dockerd --host "$DOCKER_HOST" --group "${SUDO_GID:-0}" --pidfile "$folder/pid" \
  --data-root "$folder/data" --exec-root "$folder/run" \
  --bridge=none --iptables=false --ip-forward=false &>"$folder/log" </dev/null {turn}>&- &
engine=$!
trap 'kill $engine; wait' EXIT
until docker version &>/dev/null; do
  kill -0 $engine 2>/dev/null || { tail "$folder/log" >&2; exit 1; }
  sleep 0.2
done

if ! docker image inspect $base &>/dev/null; then
  root=$(mktemp --directory "$folder/base.XXXXXX")
  debootstrap --variant=minbase bookworm "$root" >&2
  rm "$root"/var/cache/apt/archives/*.deb
  echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
  # Builds trust what this machine trusts, such as a proxy's certificate.
  cp /etc/ssl/certs/ca-certificates.crt "$root/etc/trusted.pem"
  trust=$(printf '%s=/etc/trusted.pem ' SSL_CERT_FILE PIP_CERT NODE_EXTRA_CA_CERTS)
  tar --create --directory "$root" . | docker import --change "ENV $trust" - $base >&2
  rm --recursive --force --one-file-system "$root"
fi

echo "DOCKER_HOST=$DOCKER_HOST STRIPE_GYM_DOCKER_BASE=$base"
cat >/dev/null
