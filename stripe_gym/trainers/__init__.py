"""Token-exact rollouts. The adapters for verifiers, SkyRL and verl are modules beside them."""

from stripe_gym.trainers.chat_template import ChatTemplate
from stripe_gym.trainers.servers import SGLangServer, VllmServer
from stripe_gym.trainers.token_rollout import Completion, TokenRollout, rollout
from stripe_gym.trainers.tokens import Tokens

__all__ = [
    "ChatTemplate",
    "Completion",
    "SGLangServer",
    "TokenRollout",
    "Tokens",
    "VllmServer",
    "rollout",
]
