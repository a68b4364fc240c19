"""Many episodes served in OpenEnv's protocol, for `stripe-gym host`."""
