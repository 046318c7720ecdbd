"""The names at the top of the package, as a notebook uses them."""

import json
import logging
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest
from support import DATA, ROOT, leaving_no_process

import vgc_rl
from vgc_rl.cli import judging

BOT = """
from poke_env.player import Player

class Bot(Player):
    def choose_move(self, battle):
        return self.choose_random_move(battle) if battle.turn > 1 else self.choose_default_move()
"""


def test_importing_loads_neither_torch_nor_poke_env():
    code = "import sys, vgc_rl; vgc_rl.evaluate; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert "vgc_rl.api" in loaded and not {"torch", "poke_env", "matplotlib"} & set(loaded)


def test_the_public_names_are_there_and_typed():
    from vgc_rl import config, plug_in_types

    assert all(getattr(vgc_rl, name).__name__ == name for name in vgc_rl.__all__)
    assert (config.Config, config.load_config) == (vgc_rl.Config, vgc_rl.load_config)
    assert plug_in_types.__all__ == ["Choice", "Member", "Team", "View"]
    assert (ROOT / "src" / "vgc_rl" / "py.typed").exists()


def test_evaluate_gives_what_eval_prints_for_a_users_player(context, monkeypatch, capsys, caplog):
    Path("elsewhere").mkdir()
    Path("elsewhere/my_bot.py").write_text(BOT, encoding="utf-8")
    monkeypatch.syspath_prepend(Path("elsewhere").resolve())
    with leaving_no_process():
        agent = vgc_rl.load_agent("fuzzy_heuristic", context.config)
        score = vgc_rl.evaluate(agent, "my_bot:Bot", battles=10)
    assert score.wins >= 8 and score.ci95[0] < score.win_rate == score.wins / 10
    assert "my_bot:Bot gave no legal order" in caplog.text

    Path("elsewhere/my_bot.py").rename("my_bot.py")
    judging.evaluate("fuzzy_heuristic", "my_bot:Bot", 10, as_json=True, overrides=["num_envs=1"])
    assert json.loads(capsys.readouterr().out) | {"search": None} == asdict(score) | {
        "ci95": list(score.ci95)
    }


def test_train_goes_on_with_a_workspace_and_returns_its_agent(context, monkeypatch):
    monkeypatch.setattr("vgc_rl.training.pipeline.TEACHERS", ["fuzzy_heuristic"])
    config = context.config.model_copy(update={"num_episodes": 3})
    logging.getLogger("vgc_rl").setLevel(logging.WARNING)
    before = vgc_rl.load_agent("latest", config)
    with leaving_no_process():
        after = vgc_rl.train(config, minutes=0.05)
    assert after.name == "latest" and after != before
    assert "episode=3 " in Path("training.log").read_text(encoding="utf-8")
    assert logging.getLogger("vgc_rl").level == logging.WARNING


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vgc_rl.load_agent("nobody"), "no agent or checkpoint named 'nobody'"),
        (lambda: vgc_rl.load_agent("random", {"seed": 1}), "config is a vgc_rl.Config"),
        (lambda: vgc_rl.load_agent("random", str(DATA / "absent")), "Cannot read"),
        (lambda: vgc_rl.evaluate("random", print), "module:attribute"),
        (lambda: vgc_rl.evaluate("random", "random", battles=0), "above 0"),
        (
            lambda: vgc_rl.evaluate("random", "random", mode="best"),
            '"greedy", "sampled" or "mixed"',
        ),
        (lambda: vgc_rl.evaluate("random", "__main__:print"), "a file of its own"),
        (lambda: vgc_rl.train(minutes=float("nan")), "above 0"),
        (lambda: vgc_rl.train(callback=lambda metrics: None), "number and its metrics"),
    ],
)
def test_bad_input_raises_our_error_and_leaves_nothing(workspace, monkeypatch, call, message):
    monkeypatch.setattr("__main__.print", print, raising=False)
    with leaving_no_process(), pytest.raises(vgc_rl.UserError, match=message):
        call()
    assert list(workspace.iterdir()) == []
