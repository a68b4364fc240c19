"""SkyRL's training command with `StripeGymGenerator`. It also takes `generator.pool.NAME=VALUE`."""

import sys
from dataclasses import dataclass, field
from typing import Any

import ray
from skyrl.backends.skyrl_train.inference_servers.utils import resolve_policy_model_name
from skyrl.train.config import GeneratorConfig, make_config
from skyrl.train.entrypoints.main_base import BasePPOExp
from skyrl.train.utils import validate_cfg
from skyrl.train.utils.utils import initialize_ray

from stripe_gym.trainers.skyrl import StripeGymGenerator


@dataclass
class WithPool(GeneratorConfig):  # type: ignore[misc]
    pool: dict[str, Any] = field(default_factory=dict)


Config = make_config(generator_cls=WithPool)


class Experiment(BasePPOExp):  # type: ignore[misc]
    def get_generator(self, cfg: Any, tokenizer: Any, client: Any) -> StripeGymGenerator:
        return StripeGymGenerator(
            cfg.generator,
            cfg.environment.skyrl_gym,
            client,
            tokenizer,
            resolve_policy_model_name(cfg),
            pool=cfg.generator.pool,
        )


def train(config: Any) -> None:
    Experiment(config).run()


def main() -> None:
    config = Config.from_cli_overrides(sys.argv[1:])
    validate_cfg(config)
    initialize_ray(config)
    ray.get(ray.remote(num_cpus=1)(train).remote(config))


if __name__ == "__main__":
    main()
