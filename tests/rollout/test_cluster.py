"""Which cluster is used, and losing a node of it."""

import os
import subprocess
import sys

import gymnasium as gym
import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

from stripe_gym.runs import RunFolder
from stripe_gym.task import call

ENV = "StripeCheckoutGym-v0"
# On the doomed node, the agent says that it has begun and then never ends.
EVALUATE = """
import sys, threading, ray
from stripe_gym import baselines
from stripe_gym.rollout import evaluate
out, doomed, pipe = sys.argv[1:]

def agent(env):
    if ray.get_runtime_context().get_node_id() == doomed:
        open(pipe, "w").close()
        threading.Event().wait()
    return baselines.oracle(env)

settings = {"seeds": range(6), "workers": 2, "concurrency": 2, "difficulty": "easy"}
evaluate("StripeCheckoutGym-v0", agent, out=out, **settings)
"""


def test_a_local_cluster_is_started_and_leaves_nothing_running(new_processes):
    envs = gym.make_vec(ENV, num_envs=1, difficulty="easy")
    envs.reset(seed=0)
    assert envs.step([call("bash", command="echo hi")])[0]["terminal"] == ("hi",)
    started = new_processes()
    envs.close()
    assert not ray.is_initialized()
    alive = psutil.wait_procs(started, timeout=60)[1]
    assert started and [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.acceptance
def test_an_evaluation_joins_ray_address_and_outlives_a_node(tmp_path):
    node = {"num_cpus": 1, "object_store_memory": 1 << 27}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        doomed = cluster.add_node(**node)
        cluster.wait_for_nodes()
        os.mkfifo(pipe := tmp_path / "pipe")
        command = [sys.executable, "-c", EVALUATE, tmp_path / "run", doomed.node_id, pipe]
        with subprocess.Popen(command, env=os.environ | {"RAY_ADDRESS": cluster.address}) as run:
            try:
                pipe.read_text()
                cluster.remove_node(doomed, allow_graceful=False)
                assert run.wait(400) == 0
            finally:
                run.kill()
    finally:
        cluster.shutdown()
    results = RunFolder(tmp_path / "run").results()
    assert sorted((each["seed"], each["score"]) for each in results) == [(n, 1) for n in range(6)]


@pytest.mark.acceptance
def test_doctor_tries_every_node_and_names_the_one_that_fails(monkeypatch):
    node = {"num_cpus": 1, "object_store_memory": 1 << 27}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        with monkeypatch.context() as patch:
            patch.setenv("STRIPE_GYM_CHROMIUM", "/nowhere")
            lacking = cluster.add_node(**node)
        cluster.wait_for_nodes()
        command = [sys.executable, "-m", "stripe_gym.cli", "doctor", "--ray"]
        there = os.environ | {"RAY_ADDRESS": cluster.address}
        done = subprocess.run(command, env=there, capture_output=True, text=True)
    finally:
        cluster.shutdown()
    missing, working = sorted(done.stdout.splitlines())
    assert done.returncode == 1 and working.startswith("ok")
    assert lacking.node_id[:8] in missing and "needs Chromium" in missing
