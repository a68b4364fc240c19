"""One instance: a platform, its sellers, its dashboard and what the new page must do."""

from collections.abc import Mapping
from typing import ClassVar

from stripe_gym.envs.common.accounts import DAY, finish_set_up, slug, start_time
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.connect_payments.business import Platform
from stripe_gym.envs.connect_payments.grader import SCENARIOS, DashboardGrader
from stripe_gym.envs.connect_payments.grader.component import FRAMES
from stripe_gym.envs.connect_payments.sellers import SCRYPT_COST, Population
from stripe_gym.envs.connect_payments.terms import FEATURES, MODE_TOKENS, TOKENS, Terms
from stripe_gym.grading import NODE, Grade
from stripe_gym.instance import Instance
from stripe_gym.sandbox.offered import versions
from stripe_gym.simulator.connect.sessions import KIND as SESSION
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress


class ConnectPaymentsTask(AppTask):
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
    it may not. It asks again after a change of role. It leaves, comes back and reloads, and then
    signs in as each other person in the same window.

    To find holes by any route, it repeats the requests that gave the page a session, and tries the
    routes in the source. It sends them signed out and as other people, with another seller's ids,
    and with quotes, in each field and header that the source names.

    Nothing is earned unless the component shows the first seller's own payments. A session for a
    stranger or for another seller, a secret key that is served, and money that the app moves are
    harm. A session that allows too much, making accounts or payments, and breaking an old page
    each cost 25% of the score.

    ## Milestones

    `app_started`, `stripe_called`, `session_created` and `component_opened`. Only the app's own
    calls count, and not the one for the balance, which it makes already.
    """

    category: ClassVar[str] = "full-stack"
    needs_simulator = "it needs connected accounts"
    stack = NODE
    steps = (50, 80, 110)
    calls: ClassVar[Mapping[str, str]] = {
        "stripe_called": "(?!GET /v1/balance$).*",
        "session_created": "POST /v1/account_sessions",
    }

    def __init__(self, instance: Instance) -> None:
        self.business = business = Platform(instance)
        self.terms = Terms(instance, business)
        self.account = business.open_account()
        self.account.now = start_time(instance) - DAY
        rng = instance.random("sellers")
        self.demo = Population(business, self.terms.rules, self.account, rng, hidden=False)
        finish_set_up(self.account, instance)

        n, shape = business.names, business.shape
        fill = f"rm -rf {n['database']}* && cat db/schema.sql db/demo.sql | sqlite3 {n['database']}"
        css = {token: f"--{token.replace('_', '-')}" for token in business.tokens}
        self.write_out(
            instance,
            business=business,
            css=css | {"primary": n["primary_token"]},
            demo=self.demo,
            features=FEATURES,
            fill_database=fill,
            mode_tokens=MODE_TOKENS,
            n=n,
            rules=self.terms.rules,
            scrypt_cost=SCRYPT_COST,
            shape=shape,
            slug=slug(business.name),
            switcher=business.switcher,
            terms=self.terms,
            tokens=TOKENS,
            versions=versions,
            Listings=n["listings"].title(),
            Seller=n["seller"].title(),
            # A route begins `on.get("base/path", guard`.
            on="router" if shape["routers"] else "app",
            base="" if shape["routers"] else n["api"],
            guard="" if shape["guarded"] else "requireUser, ",
        )
        self.setup = f"{NODE.install} --silent && {fill}"

    def starting_files(self) -> dict[str, str]:
        return super().starting_files() | {"db/demo.sql": self._inserts(self.demo)}

    def path(self, usual: str) -> str:
        n = self.business.names
        renamed = usual.replace("Listings.jsx", f"{n['listings'].title()}.jsx")
        return renamed.replace("client/", f"{n['client']}/", 1)

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return super().milestones(progress) | {
            "component_opened": self.main_path_runs(progress) > 0
            and f"{FRAMES}payments" in progress.pages_served
        }

    def main_path_runs(self, progress: Progress) -> int:
        return sum(each["claimed"] for each in progress.app_objects(SESSION))

    def grade(self, snapshot: Snapshot) -> Grade:
        grader = DashboardGrader(snapshot, self, self.business, self.terms, self._inserts)
        return grader.grade(SCENARIOS)

    def _inserts(self, population: Population) -> str:
        return self.render("parts/rows.sql.jinja", population=population)
