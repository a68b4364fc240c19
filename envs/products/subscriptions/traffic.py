"""Months of the subscription service's business."""

from stripe_gym.envs.products.subscriptions import traffic_classic, traffic_rare, traffic_usual
from stripe_gym.envs.products.subscriptions.traffic_verbs import Desk


class SubscriptionsTraffic(Desk):
    habits = (*traffic_usual.HABITS, *traffic_rare.HABITS, *traffic_classic.HABITS)
    pace = 0.55  # Renewals make up the rest.

    def open_month(self) -> None:
        if not self.books.months:
            traffic_classic.set_up(self)


TRAFFIC = SubscriptionsTraffic
