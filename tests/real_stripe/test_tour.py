import time
from dataclasses import replace

from stripe_gym.real_stripe.recorder import Recorder
from stripe_gym.real_stripe.tour import AREAS
from stripe_gym.simulator import Account, Profile, handle
from stripe_gym.simulator.api.routes import removed_routes, resolve, routes

OUT_OF_REACH = {
    # Only our own Stripe.js calls these.
    "v1.elements.bank_accounts",
    "v1.elements.payment_methods",
    "v1.elements.payment_pages",
    "v1.elements.sessions",
    # It has another host.
    "v2.billing.meter_event_stream",
}


def steps_of(scenario):
    account = Account("tour", int(time.time()), Profile("Tour"))
    key = {"authorization": f"Bearer {account.secret_key}"}
    recorder = Recorder(lambda one: handle(account, replace(one, headers=one.headers | key)))
    scenario(recorder)
    return recorder.steps


def family(route):
    return route.name.rpartition(".")[0]


def test_the_tour_visits_every_family_of_routes_and_is_refused_only_where_it_means_to_be():
    steps = [step for area in AREAS.values() for scenario in area for step in steps_of(scenario)]
    assert [step.request for step in steps if step.is_meant_to_fail == (step.status == 200)] == []
    # Stripe would accept these, so they would be differences by design.
    assert not [step.request for step in steps if "not_modelled" in str(step.answer)]

    answered = [step.request for step in steps if step.status not in (403, 404)]
    visited = {family(resolve(one.method, one.path, "2020-08-27")[0]) for one in answered}
    assert {family(route) for route in routes() + removed_routes()} - visited == OUT_OF_REACH
