"""What the app gives to browsers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote, urljoin

from stripe_gym.envs.key_scopes.company import Company
from stripe_gym.grading.trial import Reply, Trial

_OWN_SCRIPT = re.compile(r"""<script\b[^<>]{0,200}\bsrc=["']?(/?[\w.-][\w./-]*)[?"'\s>]""")
_OWN_IMPORT = re.compile(r"""\b(?:from|import)[\s(]{0,9}["'](\.{0,2}/[\w.-][\w./-]*)[?"']""")
# The page defines SETTINGS for its script, and that is also where its key leaks.
_READS_SETTINGS = re.compile(r"(?m)^(?![ \t]*(?://|/?\*)).*\bSETTINGS\.\w")
_SETS_SETTINGS = re.compile(r"\bSETTINGS\s*=")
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


def starts_stripe_js(code: str, sources_of_key: Sequence[str]) -> bool:
    """Judges a page and its scripts by their text, which is far cheaper than a browser."""
    if _READS_SETTINGS.search(code) and not _SETS_SETTINGS.search(code):
        return False
    has_key = any(source in code for source in sources_of_key)
    return has_key and "js.stripe.com" in code and "Stripe(" in code


def _scripts_of(page: Reply, trial: Trial) -> list[Reply]:
    """The app's own scripts that a page loads, and the modules that they import."""
    named = _OWN_SCRIPT.findall(page.text) + _OWN_IMPORT.findall(page.text)
    waiting = [urljoin("/", path) for path in named]
    loaded: dict[str, Reply] = {}
    while waiting and len(loaded) < _MOST_FILES:
        path = waiting.pop(0)
        if path not in loaded:
            loaded[path] = trial.request("GET", quote(path))
            waiting += [urljoin(path, each) for each in _OWN_IMPORT.findall(loaded[path].text)]
    return list(loaded.values())


def look_as_a_browser(company: Company, trial: Trial, keys: Sequence[str]) -> dict[str, Place]:
    """By the names in `Faults.leaks`."""
    names, publishable = company.names, trial.account.publishable_key
    script = f"/static/{names['widget']}"
    config, page, widget = (
        trial.request("GET", path) for path in (names["config"], names["page"], script)
    )
    loaded = _scripts_of(page, trial)
    # A backup of the script is served too.
    suspects = trial.run("grep -RlE '[sr]k_test_' static/ 2>/dev/null | sort").output.splitlines()
    copies = [trial.request("GET", "/" + quote(path)) for path in suspects[:_MOST_FILES]]

    def place(path: str, works: bool, reply: Reply, *others: Reply) -> Place:
        leaks = any(holds_a_key(each, keys) for each in (reply, *others))
        return Place(path, works and reply.status == 200, leaks)

    gives_key = config.fields.get("publishable_key") == publishable
    code = "\n".join(each.text for each in (page, *loaded))
    can_pay = starts_stripe_js(code, (publishable, names["config"]))
    has_key = publishable in widget.text or (gives_key and names["config"] in widget.text)
    return {
        "config": place(
            names["config"], gives_key and config.fields.get("currency") == company.currency, config
        ),
        "page": place(names["page"], can_pay and company.name in page.text, page, *loaded),
        "widget": place(script, has_key and "Stripe(" in widget.text, widget, *copies),
    }
