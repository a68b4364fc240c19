"""The ticket seller's months of business."""

from stripe_gym.envs.products.tickets import (
    traffic_everyday,
    traffic_features,
    traffic_rare,
    traffic_rare_features,
)
from stripe_gym.envs.products.tickets.traffic_house import House


class TicketTraffic(House):
    habits = (
        *traffic_everyday.HABITS,
        *traffic_features.HABITS,
        *traffic_rare.HABITS,
        *traffic_rare_features.HABITS,
    )
    pace = 0.85


TRAFFIC = TicketTraffic
