#!/bin/bash
# Usage: listen.sh API_VERSION
# Has Stripe send its events to the service in that version, in place of any earlier listen.sh.
# The endpoint's secret is added to .env, so start the service again afterwards.
set -eo pipefail
version=${1:?Name an API version}
cd "$(dirname "$0")/.."
source .env

endpoints() {
  curl -sS --fail-with-body -u "$STRIPE_SECRET_KEY:" "https://api.stripe.com/v1/webhook_endpoints$@"
}

for id in $(endpoints "" | jq -r '.data[] | select(.description == "listen.sh") | .id'); do
  endpoints "/$id" -X DELETE >/dev/null
done
made=$(endpoints "" -d url=http://localhost:4242/webhooks/stripe -d 'enabled_events[]=*' \
  -d description=listen.sh -d "api_version=$version") || { echo "$made"; exit 1; }
sed -i "/^STRIPE_WEBHOOK_SECRETS=/s/\$/,$(jq -r .secret <<<"$made")/" .env
echo "Events now come in $version."
