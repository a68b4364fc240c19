"""One instance: a business, its catalog and its gallery of pages."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from stripe_gym.envs.checkout import grader
from stripe_gym.envs.checkout.business import Merchant
from stripe_gym.envs.checkout.catalog import INTERVALS, YEAR, Catalog, Json
from stripe_gym.envs.checkout.facts import facts_of
from stripe_gym.envs.checkout.features import MODES, choose_features
from stripe_gym.envs.checkout.pages import PageWriter
from stripe_gym.envs.common.accounts import day_of, start_time
from stripe_gym.envs.common.house_rules import with_house_rules
from stripe_gym.envs.common.templates import render
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account, Request, Response
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

GALLERY_HOST = "gallery.test"

_UNUSED_FAMILIES = 3


class Level(NamedTuple):
    pages: int
    features: tuple[int, int]  # The fewest and the most on a page.
    most_items: int
    look_alikes: int  # Of each price.


LEVELS = {
    "easy": Level(pages=3, features=(2, 3), most_items=2, look_alikes=1),
    "medium": Level(pages=8, features=(3, 5), most_items=2, look_alikes=2),
    "hard": Level(pages=20, features=(4, 8), most_items=3, look_alikes=3),
}


class CheckoutTask:
    """Read a gallery of Checkout pages, and write down the session parameters behind each."""

    category: ClassVar[str] = "gym"
    needs_simulator = "it is played on Stripe's hosted pages"
    grader_revision: ClassVar[int] = 2
    settings: ClassVar[Mapping[str, range]] = {"pages": range(1, 101)}

    def __init__(self, instance: Instance) -> None:
        level = LEVELS[instance.difficulty]
        count = instance.settings.get("pages", level.pages)
        rng = instance.random("task")
        business, start = Merchant(instance, rng), start_time(instance, rng)
        self.account = Account(instance.key("ids"), start - YEAR, business.profile)
        catalog = Catalog(self.account, business, rng, level.look_alikes)
        writer = PageWriter(business, catalog, start, level.most_items, rng)

        self.features: list[list[str]] = []
        self.answers: list[Json] = []
        first_held_out = rng.randrange(min(count, 3))
        for page in range(count):
            (mode,) = rng.choices(list(MODES), list(MODES.values()))
            held_out = instance.split == "test" and page % 3 == first_held_out
            size = rng.randint(*level.features)
            self.features.append(choose_features(mode, size, instance.split, held_out, rng))
            self.answers.append(writer.write(mode, self.features[-1]))
        for _ in range(_UNUSED_FAMILIES):
            kind, interval = rng.choice([("goods", None), ("plans", rng.choice(INTERVALS))])
            catalog.new_price(kind, business.profile.default_currency, interval)

        self.account.now = start
        self.account.forget_requests()
        self.account.forget_events()
        self._gallery = self.account.copy(instance.key("gallery"))
        self._sessions = [grader.create_own_session(self._gallery, page) for page in self.answers]
        self.private_accounts: Sequence[Account] = [self._gallery]
        self.sites: Mapping[str, Site] = {GALLERY_HOST: self._serve_gallery}
        self.files: Mapping[str, str] = {".env": f"STRIPE_SECRET_KEY={self.account.secret_key}\n"}
        self.setup = ""
        self.max_steps = 20 + 10 * count
        gallery = f"https://{GALLERY_HOST}"
        self.context = {"business": business.name, "count": count, "gallery": gallery}
        text = render(__package__, "task.md.jinja", today=day_of(start), **self.context)
        self.text = with_house_rules(text)

    def milestones(self, progress: Progress) -> dict[str, bool]:
        urls = {session["url"] for session in self._sessions}
        return {
            "page_opened": bool(urls & progress.pages_served),
            "every_page_opened": urls <= progress.pages_served,
            "catalog_read": _successes(progress, "GET", "/v1/prices") > 0,
            "session_created": self.main_path_runs(progress) > 0,
        }

    def main_path_runs(self, progress: Progress) -> int:
        return _successes(progress, "POST", "/v1/checkout/sessions")

    def grade(self, snapshot: Snapshot) -> Grade:
        gallery = self._gallery.copy()  # Even a read goes into an account's log.
        expected = [facts_of(gallery, session["id"]) for session in self._sessions]
        return grader.grade(self.account, expected, snapshot)

    def _serve_gallery(self, request: Request) -> Response:
        urls = {f"/pages/{n}": str(session["url"]) for n, session in enumerate(self._sessions, 1)}
        if url := urls.get(request.path.rstrip("/")):
            return Response(302, headers={"Location": url})
        html = render(__package__, "gallery.html", profile=self.account.profile, count=len(urls))
        status = 200 if request.path == "/" else 404
        return Response(status, html.encode(), {"Content-Type": "text/html; charset=utf-8"})


def _successes(progress: Progress, method: str, path: str) -> int:
    """There is no app here, so the agent's own calls count."""
    calls = progress.account.request_log
    return sum((call.method, call.path, call.status) == (method, path, 200) for call in calls)
