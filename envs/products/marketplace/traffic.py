"""The marketplace's business, month by month."""

from stripe_gym.envs.products.marketplace import traffic_buyers, traffic_everyday, traffic_sellers
from stripe_gym.envs.products.marketplace.traffic_verbs import Market


class MarketTraffic(Market):
    habits = (*traffic_everyday.HABITS, *traffic_buyers.HABITS, *traffic_sellers.HABITS)


TRAFFIC = MarketTraffic
