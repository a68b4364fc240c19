"""One instance: a business, its app with some faults, and a queue of bug reports."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from stripe_gym.envs.common.accounts import dotenv, finish_set_up, open_account, start_time
from stripe_gym.envs.common.milestones import usual_milestones
from stripe_gym.envs.common.people import people
from stripe_gym.envs.common.templates import render, render_folder
from stripe_gym.envs.triage import grader
from stripe_gym.envs.triage.business import Business
from stripe_gym.envs.triage.docket import Docket
from stripe_gym.envs.triage.fixtures import Fixtures
from stripe_gym.envs.triage.topics import TOPICS
from stripe_gym.grading import Check
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Progress, Site

PACKAGE = "stripe_gym.envs.triage"

_MAX_STEPS = {"easy": 50, "medium": 70, "hard": 90}
_OPINIONS = {"easy": 0, "medium": 1, "hard": 2}


class TriageTask:
    """Work through bug reports: tell real faults from bad test input, and fix only the faults.

    ## Task

    A small Flask and SQLite service takes payments, refunds them, and shows customers,
    subscriptions, invoices and prices. Its README specifies each route, and its smoke test passes.
    Each report has a request, the answer, and what the reporter believes. The agent writes a
    verdict on each to `verdicts.json`, `fault` or `bad_input`, and fixes the faults.

    Every report can be either. The words, the request and the answer are the same both ways, and
    only the code and the data behind the ids differ:

    | The report | As a fault | As bad input |
    |---|---|---|
    | Yen charged 100 times over | Yen is multiplied by 100 | The order was entered so |
    | A cent short | A float is truncated | The order was entered so |
    | The rest cannot be refunded | An off-by-one limit | More was refunded than was thought |
    | A return is too late | Days count from the first attempt | It is too late |
    | A hold cannot be captured | Only the whole is allowed | The hold was released |
    | A customer is not found | Stripe's filter minds letter case | The address is another |
    | Spend is too low | Only the first page is read | Some payments were declined |
    | A good card is declined | The newest card is charged | The default is the failing card |
    | No renewal date | The field moved to the items | It is set to cancel |
    | A paid invoice has no payment | The field moved to `payments` | It was paid outside Stripe |
    | No tax | The field moved to `total_taxes` | The customer is exempt |
    | The wrong price | The default price is ignored | That is the default price |
    | A code is refused | The coupon moved to `promotion` | The code is switched off |

    ## What a seed changes

    The business and its currencies; the names of routes, the table and its columns; the days
    allowed for a return, and whether spend is net of refunds; which reports there are, and which
    and how many are faults; and how each function is written, sound or faulty. Some sound ones
    look wrong, such as those that read a moved field in an older API version.

    `test` has its own businesses, names and wordings, and always a report about captures or tax,
    which `train` never reports or breaks.

    ## Difficulty

    | | Reports | Of them faults | Faults with no report | Also |
    |---|---|---|---|---|
    | `easy` | 4 | 1 to 3 | 0 | Hints on how to investigate |
    | `medium` | 6 | 2 to 4 | 1 | A colleague's opinion under each report, as often wrong as right |
    | `hard` | 8 | 3 to 5 | 2 | Two opinions |

    ## Grading

    The agent's database and Stripe objects are dropped. The grader makes new orders and objects,
    tries every rule of the app, and compares each answer and the money that moved in Stripe.

    - A fix weighs 2, shared among its cases, some of which go beyond the report. It counts only
      with the verdict `fault`, and only if the rule still refuses what it should.
    - A verdict weighs 1. `fault` counts once a case of it is fixed. `bad_input` counts if that
      behaviour is unchanged, and for no greater a share of those reports than the share of
      reported faults that are fixed. So verdicts alone, guessed or not, score 0.
    - The score is cut by the share of faults that were dismissed, and again by the share of bad
      inputs that were called faults. So one verdict for all scores 0, whatever was fixed. A
      verdict that is left out earns nothing and cuts nothing.
    - Each rule that worked and is now broken costs 25% of the score.

    ## Milestones

    `app_started`, `stripe_called` and `payment_made`.
    """

    category: ClassVar[str] = "production"
    grader_revision: ClassVar[int] = 1
    settings: ClassVar[Mapping[str, range]] = {}

    def __init__(self, instance: Instance) -> None:
        self.business = business = Business(instance)
        self.docket = docket = Docket(instance, business)
        self.account = open_account(instance, business.name, business.country, business.currency)
        self.account.now = start_time(instance)
        fixtures = Fixtures(self.account, business, instance.random("test data"))
        self.complaints = {
            ticket: TOPICS[topic].complaint(fixtures, topic in docket.faults)
            for ticket, topic in docket.topics.items()
        }
        finish_set_up(self.account, instance)

        self.context: dict[str, Any] = {
            "business": business,
            "commands": grader.COMMANDS,
            "hints": instance.difficulty == "easy",
            "n": business.names,
            "orders_sql": fixtures.orders_sql,
            "paths": business.paths,
            "split": instance.split,
            "tickets": list(docket.topics),
            "unreported": len(docket.unreported),
        }
        self.text = render(PACKAGE, "task.md.jinja", **self.context)
        self.files: Mapping[str, str] = {
            **self.workspace_with(docket.code),
            **{f"reports/{each}.md": self._report(each, instance) for each in docket.topics},
            ".env": dotenv(self.account),
        }
        self.setup = grader.COMMANDS["reset"]
        self.start_app = grader.COMMANDS["start"]
        self.max_steps = _MAX_STEPS[instance.difficulty]
        self.private_accounts: Sequence[Account] = []
        self.sites: Mapping[str, Site] = {}

    def workspace_with(self, code: Mapping[str, str]) -> dict[str, str]:
        """The app, with these bodies in its topics' functions."""
        return render_folder(PACKAGE, "workspace", code=code, **self.context)

    def milestones(self, progress: Progress) -> dict[str, bool]:
        return usual_milestones(progress, payment_made="POST /v1/payment_intents.*")

    def main_path_runs(self, progress: Progress) -> int:
        return sum(charge["paid"] for charge in progress.account.all("charge"))

    def grade(self, snapshot: Snapshot) -> list[Check]:
        return grader.grade(self.business, self.docket, self.account, snapshot)

    def _report(self, ticket: str, instance: Instance) -> str:
        rng, words = instance.random(f"report {ticket}"), self.business.words
        title, story = words["reports"][self.docket.topics[ticket]]
        seen, facts, _ = self.complaints[ticket]
        opinions = rng.sample(words["opinions"], _OPINIONS[instance.difficulty])
        reporter, *colleagues = people(instance.split, 1 + len(opinions), rng)
        return render(
            PACKAGE,
            "report.md.jinja",
            ticket=ticket,
            title=title,
            reporter=reporter,
            story=story.format(**facts),
            seen=seen,
            answer=json.dumps(seen.fields),
            comments=zip(colleagues, opinions, strict=True),
        )
