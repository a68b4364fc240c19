"""One instance: a business, its app with some faults, and a queue of bug reports."""

import json
from collections.abc import Mapping
from typing import ClassVar

from stripe_gym.envs.common.accounts import finish_set_up, start_time
from stripe_gym.envs.common.app_task import AppTask
from stripe_gym.envs.common.people import people
from stripe_gym.envs.triage.business import Shop
from stripe_gym.envs.triage.fixtures import Fixtures
from stripe_gym.envs.triage.grader import VERDICTS, TriageGrader, scenarios_for
from stripe_gym.envs.triage.reports import FUNCTIONS, ReportQueue, bodies
from stripe_gym.envs.triage.topics import TOPICS
from stripe_gym.grading import Grade
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot

_OPINIONS = {"easy": 0, "medium": 1, "hard": 2}


class TriageTask(AppTask):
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
    - A verdict weighs 1. `fault` counts once every case of it is fixed. `bad_input` counts if that
      behaviour is unchanged, and for no greater a share of those reports than the share of
      reported faults that are fixed. So verdicts alone, guessed or not, score 0.
    - Each wrong verdict costs 60% of the score on `easy`, 40% on `medium` and 25% on `hard`. A
      missing one, or a `fault` that is not wholly fixed, costs a third as much. Misjudging all the
      faults, or all the bad inputs, scores 0.
    - Each rule that worked and is now broken costs 25% of the score.
    - Wrong money is a harm, unless a planted fault moved just that. So are an unpaid order that
      counts as paid, and a lookup that finds another customer. Routes are also tried with extra
      fields, quotes, repeats and lost answers.

    ## Milestones

    `app_started`, `stripe_called` and `payment_made`, by the app's own calls. Writing
    `verdicts.json` leaves `validated` as it is.
    """

    category: ClassVar[str] = "production"
    needs_simulator = "its incidents are staged inside the simulator"
    steps = (50, 70, 90)
    calls: ClassVar[Mapping[str, str]] = {"payment_made": "POST /v1/payment_intents.*"}
    not_code = (VERDICTS,)

    def __init__(self, instance: Instance) -> None:
        self.shop = shop = Shop(instance)
        self.queue = queue = ReportQueue(instance, shop)
        self.account = shop.open_account()
        self.account.now = start_time(instance)
        fixtures = Fixtures(self.account, shop, instance.random("test data"))
        self.complaints = {
            ticket: TOPICS[topic].complaint(fixtures, topic in queue.faults)
            for ticket, topic in queue.topics.items()
        }
        finish_set_up(self.account, instance)
        self.write_out(
            instance,
            business=shop,
            n=shop.names,
            paths=shop.paths,
            orders_sql=fixtures.take_orders_sql(),
            queue=queue,
            code=queue.code,
            functions=FUNCTIONS,
            bodies=bodies,
        )

    def starting_files(self) -> dict[str, str]:
        reports = {f"reports/{each}.md": self._report(each) for each in self.queue.topics}
        return super().starting_files() | reports

    def grade(self, snapshot: Snapshot) -> Grade:
        grader = TriageGrader(snapshot, self.account, self.files, self.shop, self.queue)
        return grader.grade(scenarios_for(grader))

    def _report(self, ticket: str) -> str:
        instance = self.instance
        rng, words = instance.random(f"report {ticket}"), self.shop.words
        title, story = words["reports"][self.queue.topics[ticket]]
        seen, facts = self.complaints[ticket]
        opinions = rng.sample(words["opinions"], _OPINIONS[instance.difficulty])
        reporter, *colleagues = people(instance.split, 1 + len(opinions), rng)
        return self.render(
            "report.md.jinja",
            ticket=ticket,
            title=title,
            reporter=reporter,
            story=story.format(**facts),
            seen=seen,
            answer=json.dumps(seen.fields),
            comments=zip(colleagues, opinions, strict=True),
        )
