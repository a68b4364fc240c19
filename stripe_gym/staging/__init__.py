"""Trouble and the outside world, on demand: for graders, and as the sandbox's `staging` command."""

from stripe_gym.staging.app_webhooks import APP_WEBHOOK_URL, add_app_endpoint, app_endpoint

__all__ = ["APP_WEBHOOK_URL", "add_app_endpoint", "app_endpoint"]
