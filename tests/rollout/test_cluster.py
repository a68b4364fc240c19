"""Which cluster is used, and how its nodes are filled as they come and go."""

import os
import random
import subprocess
import sys
import time
from collections import Counter

import gymnasium as gym
import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

from stripe_gym.rollout.loopback import NODE_OPTIONS, ray_on_loopback
from stripe_gym.rollout.placement import emptiest
from stripe_gym.runs.folder import RunFolder
from stripe_gym.task import call

ENV = "StripeCheckoutGym-v0"
# Each agent notes its node. On the doomed one it never ends, and elsewhere it waits to be let go.
EVALUATE = """
import pathlib, sys, time, uuid, ray
from stripe_gym import baselines
from stripe_gym.rollout import evaluate
folder, doomed = pathlib.Path(sys.argv[1]), sys.argv[2]

def agent(env):
    node = ray.get_runtime_context().get_node_id()
    (folder / "begun" / f"{node} {uuid.uuid4()}").touch()
    while node == doomed or not (folder / "go").exists():
        time.sleep(0.2)
    return baselines.oracle(env)

settings = {"seeds": range(14), "concurrency": 7, "difficulty": "easy", "pages": 1}
evaluate("StripeCheckoutGym-v0", agent, out=folder / "run", **settings)
"""
NODE = {**NODE_OPTIONS, "num_cpus": 1, "object_store_memory": 1 << 27}


@pytest.fixture
def cluster():
    with ray_on_loopback():  # Also for the nodes that a test adds.
        started = Cluster(initialize_head=True, head_node_args=NODE)
        yield started
        started.shutdown()


def test_a_local_cluster_is_started_and_leaves_nothing_running(new_processes):
    envs = gym.make_vec(ENV, num_envs=1, difficulty="easy")
    envs.reset(seed=0)
    assert envs.step([call("bash", command="echo hi")])[0]["terminal"] == ("hi",)
    started = new_processes()
    envs.close()
    assert not ray.is_initialized()
    alive = psutil.wait_procs(started, timeout=60)[1]
    assert started and [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize("seed", range(20))
def test_nodes_are_filled_in_proportion_to_their_sizes(seed):
    rng = random.Random(seed)
    capacity = {f"node {n}": rng.randint(1, 64) for n in range(rng.randint(1, 12))}
    taken = Counter()
    for _ in range(3 * sum(capacity.values())):
        taken[emptiest(capacity, taken)] += 1
    assert taken == {node: 3 * size for node, size in capacity.items()}
    for node in capacity:  # A full cluster is left as it is.
        assert emptiest(capacity, taken - Counter([node]), usual=node) == node


@pytest.mark.acceptance
def test_four_nodes_are_filled_by_size_while_one_dies_and_another_joins(cluster, tmp_path):
    sizes = {cluster.head_node.node_id: 1}
    nodes = [cluster.add_node(**NODE | {"num_cpus": size}) for size in (1, 2, 3)]
    sizes |= {node.node_id: size for size, node in enumerate(nodes, 1)}
    cluster.wait_for_nodes()
    (tmp_path / "begun").mkdir()

    def begun():
        return Counter(path.name.split()[0] for path in (tmp_path / "begun").iterdir())

    command = [sys.executable, "-c", EVALUATE, tmp_path, nodes[1].node_id]
    with subprocess.Popen(command, env=os.environ | {"RAY_ADDRESS": cluster.address}) as run:
        try:
            while begun().total() < 7:
                assert run.poll() is None
                time.sleep(0.1)
            assert begun() == sizes
            joined = cluster.add_node(**NODE | {"num_cpus": 4})
            cluster.remove_node(nodes[1], allow_graceful=False)
            (tmp_path / "go").touch()
            assert run.wait(900) == 0
        finally:
            run.kill()
    assert begun()[joined.node_id] >= 2
    results = RunFolder(tmp_path / "run").results()
    assert sorted((each["seed"], each["score"]) for each in results) == [(n, 1) for n in range(14)]


@pytest.mark.acceptance
def test_doctor_tries_every_node_and_names_the_one_that_fails(cluster, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("STRIPE_GYM_CHROMIUM", "/nowhere")
        lacking = cluster.add_node(**NODE)
    cluster.wait_for_nodes()
    command = [sys.executable, "-m", "stripe_gym.cli", "doctor", "--ray"]
    there = os.environ | {"RAY_ADDRESS": cluster.address}
    done = subprocess.run(command, env=there, capture_output=True, text=True)
    missing, working = sorted(done.stdout.splitlines())
    assert done.returncode == 1 and working.startswith("ok")
    assert lacking.node_id[:8] in missing and "needs Chromium" in missing
