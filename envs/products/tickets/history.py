"""One random history of an event's sales, under trouble, against a model of the handbook."""

from stripe_gym.envs.products.tickets import history_afterwards, history_purchases
from stripe_gym.envs.products.tickets.history_model import Model
from stripe_gym.envs.products.tickets.history_trouble import Trouble
from stripe_gym.envs.products.tickets.scenarios.grader import TicketGrader
from stripe_gym.grading import Failure

_OPERATIONS = 12
_FIRST_PURCHASES = 2


def play(g: TicketGrader) -> None:
    trouble = Trouble(g)
    model = Model(g, trouble)
    every = history_purchases.OPERATIONS + history_afterwards.OPERATIONS
    done = 0
    try:
        while done < _OPERATIONS and not model.is_cancelled:
            pool = history_purchases.OPERATIONS if done < _FIRST_PURCHASES else every
            allowed = [each for each in pool if model.has(each.feature)]
            (operation,) = g.rng.choices(allowed, [each.weight for each in allowed])
            trouble.story.append(operation.play.__name__)
            if operation.play(model):
                model.expect_money_moved()
                done += 1
            else:
                trouble.story.pop()
        trouble.deliver()
        model.expect_books()
    except Failure as failure:
        g.fail(f"{failure}, after: {', '.join(trouble.story)}")
