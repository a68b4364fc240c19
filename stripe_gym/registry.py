"""The environments' ids. Each names its task by entry point, so that nothing heavy is imported."""

from importlib.metadata import entry_points

import gymnasium

_ENV = "stripe_gym.env:StripeEnv"
_TASKS = {
    "StripeCheckoutGym-v0": "stripe_gym.envs.checkout.task:CheckoutTask",
    "StripeSubscriptionGym-v0": "stripe_gym.envs.subscriptions.task:SubscriptionTask",
    "StripeBookings-v0": "stripe_gym.envs.bookings.task:BookingsTask",
    "StripeInvoicing-v0": "stripe_gym.envs.invoicing.task:InvoicingTask",
    "StripeSdkUpgradePython-v0": "stripe_gym.envs.sdk_upgrade.task:PythonUpgradeTask",
    "StripeSdkUpgradeNode-v0": "stripe_gym.envs.sdk_upgrade.task:NodeUpgradeTask",
    "StripeSdkUpgradeJava-v0": "stripe_gym.envs.sdk_upgrade_java.task:JavaUpgradeTask",
    "StripeEmbeddedCheckout-v0": "stripe_gym.envs.embedded_checkout.task:EmbeddedCheckoutTask",
    "StripeCardToCheckout-v0": "stripe_gym.envs.card_to_checkout.task:CardToCheckoutTask",
    "StripePartialPayments-v0": "stripe_gym.envs.partial_payments.task:PartialPaymentsTask",
    "StripeConnectPayments-v0": "stripe_gym.envs.connect_payments.task:ConnectPaymentsTask",
    "StripeWebhooks-v0": "stripe_gym.envs.webhooks.task:WebhooksTask",
    "StripeTriage-v0": "stripe_gym.envs.triage.task:TriageTask",
    "StripeKeyScopes-v0": "stripe_gym.envs.key_scopes.task:KeyScopesTask",
    "StripeRetries-v0": "stripe_gym.envs.retries.task:RetriesTask",
    "StripeRepair-v0": "stripe_gym.envs.repair.task:RepairTask",
    "StripeFeature-v0": "stripe_gym.envs.feature.task:FeatureTask",
    "StripeIncident-v0": "stripe_gym.envs.incident.task:IncidentTask",
    "StripeOnCall-v0": "stripe_gym.envs.on_call.task:OnCallTask",
}


def register(env_id: str, task: str) -> None:
    """Registers an environment whose `Task` class is at the entry point `task`."""
    gymnasium.register(
        env_id,
        entry_point=_ENV,
        vector_entry_point="stripe_gym.rollout.vector:RayVectorEnv",
        kwargs={"env_id": env_id, "task": task},
    )


def register_all() -> None:
    for env_id, task in _TASKS.items():
        register(env_id, task)
    for plugin in entry_points(group="stripe_gym.envs"):
        register(plugin.name, plugin.value)


def task_of(env_id: str) -> str:
    """The entry point of a registered environment's task."""
    if env_id not in env_ids():
        raise ValueError(f"There is no env {env_id!r}. The envs are: {', '.join(env_ids())}")
    return str(gymnasium.spec(env_id).kwargs["task"])


def env_ids() -> list[str]:
    return [env_id for env_id, spec in gymnasium.registry.items() if spec.entry_point == _ENV]
