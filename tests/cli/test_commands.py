"""What the commands print, load and refuse."""

import json
import shlex
import subprocess
import sys

import pytest
import typer
from support import DATA, ROOT, vgc_rl

from vgc_rl.cli.main import app


def test_eval_prints_one_json_object(workspace):
    result = json.loads(vgc_rl("eval", "fuzzy_heuristic", "random", "-n", 11, "--json").stdout)
    assert result["wins"] + result["losses"] + result["ties"] == result["battles"] == 11
    assert result["ci95"][0] < result["win_rate"] == result["wins"] / 11 <= result["ci95"][1]
    assert result["wins"] > result["losses"]
    assert (result["mode"], result["invalid_choices"], result["errors"]) == ("greedy", 0, 0)


def test_help_and_config_do_not_import_torch(workspace):
    for arguments in (["--help"], ["train", "--help"], ["config"]):
        command = [sys.executable, "-X", "importtime", "-m", "vgc_rl", *arguments]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
        assert "vgc_rl.cli" in result.stderr and "torch" not in result.stderr


def test_the_defaults_script(workspace):
    command = [sys.executable, ROOT / "src" / "ppo_utils.py"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert printed == vgc_rl("config").stdout and "gae_lambda=" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["config", "--set", "gama=1"], "The nearest is gamma"),
        (["eval", "random", "nobody"], "no agent or checkpoint named 'nobody'"),
        (["replay-gen", "--set", "showdown_path=."], "is not Showdown"),
        (["replay-gen", "--set", f"teams={DATA / 'pastes'}"], "bad-item-twice.txt"),
        (["teams", "check", DATA / "pastes" / "bad-misspelt-move.txt"], "Heet Wave"),
    ],
)
def test_bad_input_exits_2_with_one_message(workspace, arguments, message):
    result = vgc_rl(*arguments, status=2)
    assert message in result.stderr and result.stderr.count("Error:") == 1
    assert list(workspace.iterdir()) == []


def test_a_best_of_three_packs_as_its_base_format(workspace):
    clean = DATA / "pastes" / "clean.txt"
    packed = vgc_rl("teams", "pack", clean, "--set", "format=gen9championsvgc2026regmbbo3").stdout
    assert packed.startswith("Milotic|") and packed.count("\n") == 1


def test_every_commands_example_is_accepted():
    groups = [typer.main.get_command(app)]
    groups += [groups[0].commands[name] for name in ("replays", "teams")]
    leaves = (c for group in groups for c in group.commands.values() if c not in groups)
    for command in leaves:
        words = shlex.split(command.epilog.splitlines()[-1])
        command.make_context(command.name, words[words.index(command.name) + 1 :])
