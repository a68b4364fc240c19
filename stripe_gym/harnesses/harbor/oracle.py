"""Tells the reference solution's calls to whoever has the task's key: Harbor's oracle agent.

A solution reads what each call shows, so a recording of its calls would not always be right.
"""

import contextlib
import hashlib
import hmac
import json
import socket
import threading
from typing import Any

import gymnasium

from stripe_gym.agent import Env
from stripe_gym.baselines.scripted import oracle
from stripe_gym.task import Observation

KEY_LENGTH = 64
_KEY_SECONDS = 10


def digest(text: str | bytes) -> str:
    return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()


class Oracle(gymnasium.ObservationWrapper[Observation, Any, Observation]):
    def __init__(self, env: Env, key_digest: str) -> None:
        super().__init__(env)
        self._key_digest = key_digest

    def observation(self, observation: Observation) -> Observation:
        self._seen = observation
        return observation

    def start(self, listener: socket.socket) -> None:
        threading.Thread(target=self._serve, args=(listener,), daemon=True).start()

    def _serve(self, listener: socket.socket) -> None:
        while True:
            with listener.accept()[0] as client, contextlib.suppress(OSError):
                client.settimeout(_KEY_SECONDS)
                if hmac.compare_digest(digest(client.recv(KEY_LENGTH)), self._key_digest):
                    client.settimeout(None)
                    self._tell_calls(client)

    def _tell_calls(self, client: socket.socket) -> None:
        """The client sends a byte once it has made a call."""
        agent = oracle(self.env)
        while action := agent.act(self._seen):
            client.sendall(json.dumps(action).encode() + b"\n")
            if not client.recv(1):
                return
