"""The benchmarks run, at sizes too small to judge by."""

import pytest

from stripe_gym.bench import simulator
from stripe_gym.bench.http_load import customer_requests, running, serve_simulator


def test_each_figure_is_measured_beside_its_baseline():
    figures = [
        *simulator.http_rate(requests=20, rounds=1),
        *simulator.renewals(subscriptions=10, rounds=1),
        *simulator.listing(objects=200, rounds=1),
    ]
    assert [figure.target for figure in figures] == [0.35, 12, 2, 2]
    assert all(figure.measured > 0 and figure.baseline > 0 for figure in figures)


def test_a_refused_request_does_not_count_as_an_answer():
    (request,) = customer_requests(1)
    with running(serve_simulator) as server, pytest.raises(RuntimeError, match="401"):
        server.rate([request.replace(b"sk_test_", b"sk_live_")])
