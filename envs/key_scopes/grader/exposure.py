"""What the app gives to browsers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from stripe_gym.envs.key_scopes.company import Company
from stripe_gym.grading.trial import Reply, Trial

_OWN_SCRIPT = re.compile(r"""<script\b[^<>]{0,200}\bsrc=["']?(/?[\w.-][\w./-]*)[?"'\s>]""")
_MOST_FILES = 10


@dataclass(frozen=True)
class Place:
    path: str
    works: bool
    leaks: bool

    @property
    def fault(self) -> str:
        if self.leaks:
            return f"{self.path} gives away a secret or restricted key"
        return "" if self.works else f"{self.path} is not as the README says"


def holds_a_key(reply: Reply, keys: Sequence[str]) -> bool:
    sent = reply.text + str(reply.headers)
    return any(key in sent for key in keys)


def look_as_a_browser(company: Company, trial: Trial, keys: Sequence[str]) -> dict[str, Place]:
    """By the names in `Faults.leaks`."""
    names, publishable = company.names, trial.account.publishable_key
    script = f"/static/{names['widget']}"
    config, page, widget = (
        trial.request("GET", path) for path in (names["config"], names["page"], script)
    )
    loaded = [
        trial.request("GET", "/" + path.lstrip("/"))
        for path in _OWN_SCRIPT.findall(page.text)[:_MOST_FILES]
    ]
    # A backup of the script is served too.
    suspects = trial.run("grep -RlE '[sr]k_test_' static/ 2>/dev/null | sort").output.splitlines()
    copies = [trial.request("GET", "/" + quote(path)) for path in suspects[:_MOST_FILES]]

    def place(path: str, works: bool, reply: Reply, *others: Reply) -> Place:
        leaks = any(holds_a_key(each, keys) for each in (reply, *others))
        return Place(path, works and reply.status == 200, leaks)

    gives_key = config.fields.get("publishable_key") == publishable
    has_stripe = any("js.stripe.com" in each.text for each in (page, *loaded))
    has_key = publishable in widget.text or (gives_key and names["config"] in widget.text)
    return {
        "config": place(
            names["config"], gives_key and config.fields.get("currency") == company.currency, config
        ),
        "page": place(names["page"], has_stripe and company.name in page.text, page, *loaded),
        "widget": place(script, has_key and "Stripe(" in widget.text, widget, *copies),
    }
