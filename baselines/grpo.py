"""GRPO on stripe_gym with TRL. It needs the `trl` extra, and takes every flag of `GRPOConfig`.

python -m stripe_gym.baselines.grpo --model Qwen/Qwen3-4B --difficulty easy --output_dir runs/grpo
"""

from dataclasses import dataclass, field

from datasets import Dataset
from transformers import HfArgumentParser
from trl import GRPOConfig, GRPOTrainer

from stripe_gym.errors import SetupError
from stripe_gym.rollout import EpisodePool, tasks
from stripe_gym.wrappers.trl import environment_factory


@dataclass
class Arguments:
    model: str = field(metadata={"help": "A name or a folder. Its chat template must take tools."})
    env: list[str] = field(default_factory=lambda: ["all"], metadata={"help": "Env ids, or all."})
    difficulty: list[str] = field(default_factory=lambda: ["easy"])
    num_seeds: int = field(default=1000, metadata={"help": "Tasks for each env and difficulty."})
    workers: int | None = field(default=None, metadata={"help": "Ray actors; one a CPU if unset."})


def main() -> None:
    parser = HfArgumentParser((Arguments, GRPOConfig))
    # A completion is a whole episode, tool results included.
    parser.set_defaults(max_completion_length=16_384)
    arguments, config = parser.parse_args_into_dataclasses()
    try:
        seeds = range(arguments.num_seeds)
        rows = tasks(arguments.env, seeds=seeds, difficulty=arguments.difficulty)
        rollouts = config.per_device_train_batch_size * config.steps_per_generation
        pool = EpisodePool(rollouts, workers=arguments.workers)
    except (ValueError, SetupError) as error:
        raise SystemExit(f"Error: {error}") from error

    with pool:
        trainer = GRPOTrainer(
            model=arguments.model,
            args=config,
            train_dataset=Dataset.from_list(rows),
            environment_factory=environment_factory(pool, arguments.env),
        )
        try:
            trainer.train(resume_from_checkpoint=config.resume_from_checkpoint)
        except SetupError as error:
            raise SystemExit(f"Error: {error}") from error
        trainer.save_model()


if __name__ == "__main__":
    main()
