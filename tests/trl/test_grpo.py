"""Real `GRPOTrainer` steps on the CPU. These need the `trl` extra, so they import it late."""

import json
import subprocess
import sys
from importlib.resources import files
from types import SimpleNamespace

import gymnasium
import pytest

from stripe_gym.tools import TOOLS
from stripe_gym.wrappers.trl import environment_factory

pytestmark = pytest.mark.acceptance

ENV = "StripeCheckoutGym-v0"
SPECS = [tool.spec() for tool in TOOLS.values()]
CALL = {"name": "bash", "arguments": {"command": "echo answer=$((6 * 7))"}}


def trl_tools():
    rollout = environment_factory(SimpleNamespace(tools_for=lambda envs: SPECS))()
    return [getattr(rollout, name) for name in sorted(TOOLS)]


def save_tiny_model(folder):
    """A model of two small layers, taught one tool call, since random weights would make none."""
    import torch
    from transformers import Qwen2Config, Qwen2ForCausalLM, Qwen2Tokenizer

    with gymnasium.make(ENV, difficulty="easy") as env:
        task = env.reset(seed=0)[0]["task"]
    prompt = [{"role": "user", "content": task}]
    reply = {"role": "assistant", "tool_calls": [{"type": "function", "function": CALL}]}
    template = (files("trl") / "chat_templates" / "qwen2_5.jinja").read_text()
    corpus = [task, template, json.dumps([SPECS, CALL])]
    tokenizer = Qwen2Tokenizer().train_new_from_iterator(corpus, 2000)
    tokenizer.add_special_tokens({"eos_token": "<|im_end|>"})
    tokenizer.add_tokens(["<|im_start|>", "<tool_call>", "</tool_call>"])
    tokenizer.chat_template = template

    def ids(messages, **options):
        chat = tokenizer.apply_chat_template(messages, tools=trl_tools(), **options)
        return torch.tensor([chat["input_ids"]])

    whole = ids([*prompt, reply])
    labels = whole.clone()
    labels[:, : ids(prompt, add_generation_prompt=True).shape[1]] = -100
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2}
    config = Qwen2Config(
        vocab_size=len(tokenizer), eos_token_id=tokenizer.eos_token_id, **sizes, **heads
    )
    model = Qwen2ForCausalLM(config)
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(400):
        loss = model(whole, labels=labels).loss
        if loss < 0.005:
            break
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def test_transformers_reads_the_tables_schemas_from_the_methods():
    from transformers.utils import get_json_schema

    def essence(spec):
        schema = spec["parameters"]
        types = {name: each["type"] for name, each in schema["properties"].items()}
        return spec["name"], spec["description"], types, schema.get("required", [])

    read = [essence(get_json_schema(method)["function"]) for method in trl_tools()]
    assert read == sorted(map(essence, SPECS))


def test_the_script_trains_with_tool_calls_that_run_in_the_sandbox(tmp_path):
    import pandas

    save_tiny_model(tmp_path / "tiny")
    flags = {
        "model": tmp_path / "tiny",
        "output_dir": tmp_path / "out",
        "env": ENV,
        "num_seeds": 1,
        "workers": 1,
        "max_steps": 2,
        "num_generations": 2,
        "per_device_train_batch_size": 2,
        "max_completion_length": 128,
        "logging_steps": 1,
        "log_completions": True,
        "use_cpu": True,
        "bf16": False,
    }
    command = [sys.executable, "-m", "stripe_gym.baselines.grpo"]
    subprocess.run([*command, *(f"--{name}={value}" for name, value in flags.items())], check=True)

    state = json.loads((tmp_path / "out" / "checkpoint-2" / "trainer_state.json").read_text())
    assert [entry["step"] for entry in state["log_history"]] == [1, 2]
    for entry in state["log_history"]:
        assert entry["tools/call_frequency"] > 0
        assert entry["rewards/StripeGym/mean"] == 0  # Graded, and an echo earns nothing.
    logged = pandas.read_parquet(tmp_path / "out" / "completions")
    assert any("answer=42" in str(completion) for completion in logged["completion"])
    assert all("Today is" in str(prompt) for prompt in logged["prompt"])
    assert (tmp_path / "out" / "model.safetensors").is_file()
