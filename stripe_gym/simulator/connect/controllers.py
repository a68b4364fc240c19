"""Who pays a connected account's fees, bears its losses, collects its details and shows it."""

from stripe_gym.simulator.api.errors import invalid
from stripe_gym.simulator.store import Json

_TYPES = {
    "standard": ("account", "stripe", "stripe", "full"),
    "express": ("application_express", "application", "stripe", "express"),
    "custom": ("application_custom", "application", "application", "none"),
}


def from_params(params: Json) -> tuple[str, Json]:
    """The `type` and the `controller` of a new account."""
    given = params.get("controller", {})
    settings = _TYPES.get(params.get("type", "")) or (
        given.get("fees", {}).get("payer", "account"),
        given.get("losses", {}).get("payments", "stripe"),
        given.get("requirement_collection", "stripe"),
        given.get("stripe_dashboard", {}).get("type", "full"),
    )
    payer, losses, collection, dashboard = settings
    is_liable = payer != "account" and losses == "application"
    if collection == "application" and not (is_liable and dashboard == "none"):
        raise invalid(
            "When you collect requirements, you must also pay fees, be liable for losses, and set "
            "`controller[stripe_dashboard][type]` to `none`.",
            "controller",
        )
    if dashboard == "express" and not is_liable:
        message = "With the Express Dashboard, you must pay fees and be liable for losses."
        raise invalid(message, "controller")
    if dashboard == "full" and settings != _TYPES["standard"]:
        message = "With the full Dashboard, the account pays fees and Stripe is liable for losses."
        raise invalid(message, "controller")
    kind = next((name for name, preset in _TYPES.items() if preset == settings), "none")
    return kind, {
        "fees": {"payer": payer},
        "is_controller": True,
        "losses": {"payments": losses},
        "requirement_collection": collection,
        "stripe_dashboard": {"type": dashboard},
        "type": "application",
    }
