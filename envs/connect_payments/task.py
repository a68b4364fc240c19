"""One instance: a platform, its sellers, its dashboard and what the new page must do."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from stripe_gym.envs.common.accounts import DAY, dotenv, finish_set_up, open_account, start_time
from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.envs.common.node import COMMANDS, START_APP
from stripe_gym.envs.connect_payments import grader
from stripe_gym.envs.connect_payments.business import Business
from stripe_gym.envs.connect_payments.codebase import Codebase
from stripe_gym.envs.connect_payments.grader.component import FRAMES
from stripe_gym.envs.connect_payments.sellers import Population
from stripe_gym.envs.connect_payments.terms import Terms
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.simulator.connect.sessions import KIND as SESSION
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

_MAX_STEPS = {"easy": 50, "medium": 80, "hard": 110}


class ConnectPaymentsTask:
    """Add Connect's embedded payments component to a platform's dashboard, for each seller alone.

    ## Task

    A React and Express dashboard has a sign-in, roles and two pages. Each seller is a connected
    account with paid, disputed and uncaptured payments. The agent adds a page with the embedded
    payments component, a link to it, and a route that makes account sessions. The task says who
    may refund, answer disputes and capture, and which appearance variables to set.

    ## What a seed changes

    The platform, its sellers, currency and colours; the page's address and label; the names of
    roles, tables, columns, routes and folders; the features and the appearance variables. The
    code has a cookie or a bearer token, one server file or routers, one guard or one on each
    route, and a table of pages or a `switch`. It also draws the rules that apply:

    - The primary colour is each seller's own.
    - The component follows the dashboard's dark mode.
    - A third role may not see payments.
    - A seller with no connected account gets a notice.
    - The top role also gets the payouts component.
    - A seller under review loses one feature.
    - People work for several sellers, and the page follows their choice.

    `test` has its own platforms, names and wording, and often has both dark mode and review
    (always on `hard`), which `train` never has together.

    ## Difficulty

    | | Features | Variables | Rules | Also |
    |---|---|---|---|---|
    | `easy` | The same for everyone | 2 | 0 | The theme's values, and hints |
    | `medium` | By role | 3 | 2 | The values are in the stylesheet |
    | `hard` | By role | 4 | 5 | |

    ## Grading

    The agent's database and Stripe objects are dropped. The grader adds unseen sellers and people,
    signs in, follows the link and reads the real component: its payments, its session and its
    appearance. It refunds, accepts a dispute and captures where it may, and finds no control where
    it may not. It leaves, comes back and reloads, and then signs in as each other person in the
    same window.

    To find holes by any route, it repeats the requests that gave the page a session, and tries the
    routes that are new in the source. It sends them signed out and as other people, with another
    seller's ids in each field and header that the source reads.

    Nothing is earned unless the component shows the first seller's own payments. Exposing another
    seller's payments and serving the secret key each cost 50% of the score. A session that
    allows too much, making accounts or payments, and breaking an old page each cost 25%.

    ## Milestones

    `app_started`, `stripe_called`, `session_created` and `component_opened`.
    """

    category: ClassVar[str] = "full-stack"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        business = Business(instance)
        terms = Terms(instance, business)
        self.account = open_account(instance, business.name, business.country, business.currency)
        self.account.now = start_time(instance) - DAY
        rng = instance.random("sellers")
        demo = Population(business, terms.rules, self.account, rng, hidden=False)
        finish_set_up(self.account, instance)

        self.codebase = Codebase(business, terms, demo, hints=instance.difficulty == "easy")
        self.text = self.codebase.render("task.md.jinja")
        self.files: Mapping[str, str] = self.codebase.files | {".env": dotenv(self.account)}
        self.setup = f"{COMMANDS['install']} --silent && {self.codebase.fill_database}"
        self.start_app = START_APP
        self.max_steps = _MAX_STEPS[instance.difficulty]
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}

    def milestones(self, progress: Progress) -> dict[str, bool]:
        reached = usual_milestones(progress, session_created="POST /v1/account_sessions")
        # The frame is also served to a page that has no session to show in it.
        sessions = progress.account.all(SESSION, unlisted=True)
        is_framed = f"{FRAMES}payments" in progress.pages_served
        return reached | {"component_opened": is_framed and any(s["claimed"] for s in sessions)}

    def main_path_runs(self, progress: Progress) -> int:
        return sum(bool(each["claimed"]) for each in progress.account.all(SESSION, unlisted=True))

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(self.codebase, self.account, snapshot)
