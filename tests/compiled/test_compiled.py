"""The compiled modules give what their source gives, and never outlive it."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from support import ROOT

from vgc_rl import compiled

needs_binaries = pytest.mark.skipif(not compiled.is_in_use(), reason="nothing is compiled")

PLAY = """
import hashlib
from support import REG_I, REG_MB, matches
from vgc_rl.agents.fuzzy import FuzzyHeuristic
from vgc_rl.agents.random_agent import RandomAgent
from vgc_rl.rules import fighter
from vgc_rl.encoder.observations import Encoder
from vgc_rl.rollout.arena import Arena
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.generation import generate_teams

class Encoding(RandomAgent):
    def choose(self, seats):
        for array in Encoder(dex).encode((s.state, s.choices) for s in seats).values():
            digest.update(array.tobytes())
        return super().choose(seats)

digest, agents = hashlib.sha256(), {"a": Encoding(), "b": FuzzyHeuristic()}
with Showdown() as showdown:
    for format in (REG_MB, REG_I):
        dex, teams = load_dex(showdown, format), generate_teams(showdown, format, 8, seed=5)
        for game in Arena(showdown, dex, agents, 8, 12).play(matches(teams, "ab", 8, format)):
            assert not game.error, game.error
            digest.update(repr(game.answers).encode())
print(fighter.__file__.endswith(".py"), digest.hexdigest())
"""


def python(script, path, **variables):
    environment = os.environ | {"PYTHONPATH": str(path)} | variables
    return subprocess.check_output([sys.executable, "-c", script], env=environment).split()


@pytest.mark.skipif(
    bool(os.environ.get(compiled.SWITCH))
    or not shutil.which((sysconfig.get_config_var("CC") or "cl").split()[0]),
    reason="there is no C compiler, or it is not wanted",
)
def test_with_a_compiler_the_install_compiled_this_source():
    assert compiled.is_in_use(), "Run `uv sync --reinstall-package vgc-rl`."


@needs_binaries
def test_the_arrays_and_the_teachers_choices_are_those_of_the_source():
    is_source, digest = python(PLAY, ROOT / "tests")
    assert is_source == b"False"
    assert python(PLAY, ROOT / "tests", **{compiled.SWITCH: "1"}) == [b"True", digest]


@needs_binaries
def test_an_edit_takes_effect_at_once(tmp_path):
    package = shutil.copytree(compiled.PACKAGE, tmp_path / "vgc_rl")
    script = "from vgc_rl.rules import abilities; print(getattr(abilities, 'NEW', None))"
    assert python(script, tmp_path) == [b"None"]
    with (package / "rules" / "abilities.py").open("a", encoding="utf-8") as file:
        file.write("NEW = 7\n")
    assert python(script, tmp_path) == [b"7"]
