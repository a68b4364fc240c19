#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, and builds .venv. PYTHON picks the interpreter.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

install_packages() {
  local missing=() package
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

if ! command -v apt-get >/dev/null; then
  echo "This script needs Debian or Ubuntu. Elsewhere: pip install -e '.[dev]' && stripe-gym doctor" >&2
  exit 1
fi

packages=(bubblewrap ca-certificates curl fonts-liberation fonts-noto-cjk git jq libfaketime procps)
packages+=(libatomic1 python3-venv sqlite3 tzdata)
packages+=(iproute2 mount strace) # Only the tests need these.
# Ubuntu has Chromium only as a snap, which cannot run inside bubblewrap.
is_debian=$(. /etc/os-release && [[ $ID == debian ]] && echo yes || true)
[[ $is_debian ]] && packages+=(chromium-headless-shell)
if [[ ${1-} == --with-docker ]]; then
  packages+=(debootstrap debian-archive-keyring)
  PATH=$PATH:/usr/sbin command -v dockerd >/dev/null || packages+=(docker.io)
fi
install_packages "${packages[@]}"

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
  echo "stripe_gym needs Python 3.11 or newer. Name one: make setup PYTHON=python3.12" >&2
  exit 1
fi

if ! cat pyproject.toml constraints.txt | cmp --silent - .venv/installed; then
  "$python" -m venv .venv
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
  # Where Python may not write bytecode, every process would otherwise compile all that it imports.
  .venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python \
    --constraints constraints.txt --editable '.[dev]'
  if [[ ! $is_debian ]]; then
    PLAYWRIGHT_BROWSERS_PATH=$(.venv/bin/python -c 'from stripe_gym.host.cache import *; print(cache_dir())')/browsers \
      .venv/bin/playwright install --with-deps --only-shell chromium
  fi
  cat pyproject.toml constraints.txt >.venv/installed
fi

profile=/etc/apparmor.d/stripe-gym-bwrap
if grep -qs 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns && [[ ! -e $profile ]]; then
  echo "Allowing bubblewrap to make user namespaces, in $profile"
  echo 'abi <abi/4.0>, profile stripe-gym-bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' |
    as_root tee "$profile" >/dev/null
  as_root apparmor_parser --replace "$profile"
fi

.venv/bin/python -m compileall -q -x '/(workspace|solution_files)/' stripe_gym envs wrappers baselines
.venv/bin/stripe-gym doctor
