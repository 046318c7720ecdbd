"""A user's own Showdown."""

import shutil
import subprocess

import platformdirs
import psutil
import pytest
from support import REG_MB

from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.runtime import own_showdown
from vgc_rl.runtime.context import open_context
from vgc_rl.showdown.package import PINNED, Package
from vgc_rl.training.teachers import Teacher

# Our patches take a Pokémon's plain Speed from its stored stats, and so would miss this.
SLOWEST_FIRST = """
const { getStat } = Pokemon.prototype;
Pokemon.prototype.getStat = function (stat, ...rest) {
  const value = getStat.call(this, stat, ...rest);
  return stat === "spe" ? 999 - value : value;
};
"""


@pytest.fixture(autouse=True)
def quick_checks(monkeypatch, tmp_path):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(own_showdown, "BATTLES", 3)


@pytest.fixture
def checkout(tmp_path):
    folder, unused = tmp_path / "my showdown", shutil.ignore_patterns("*.map", "server")
    shutil.copytree(PINNED.folder / "dist", folder / "dist", ignore=unused)
    shutil.copy(PINNED.folder / "package.json", folder)
    shutil.copytree(PINNED.folder.parent / "ts-chacha20", folder / "node_modules" / "ts-chacha20")
    return folder


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_patch_that_changes_a_battle_is_noticed_once_and_left_out(checkout, caplog, monkeypatch):
    before = Package.at(checkout)
    assert own_showdown.open_showdown(Config(showdown_path=checkout)).package.is_patched
    with (checkout / "dist" / "sim" / "pokemon.js").open("a", encoding="utf-8") as source:
        source.write(SLOWEST_FIRST)
    config, files = Config(showdown_path=checkout, num_envs=1, max_turns=3), files_in(checkout)
    with open_context(config) as context:
        package = context.showdown.package
        assert not package.is_patched and "3 of 3 battles play differently" in caplog.text
        pairing = Pairing("random", "random", context.teams.evaluation)
        [score] = play_pairings(config, context.dispatcher, [pairing], 2)
        [worker] = context.dispatcher.workers._workers
        [node] = psutil.Process(worker.process.pid).children()
        assert node.cmdline()[-2:] == [str(checkout), "--stock"] and score.battles == 2
        teacher = Teacher.named(config, context.dex, "max_base_power")
        assert teacher.provenance(config, context.teams).showdown == package.version
    assert package.version != before.version and files_in(checkout) == files

    monkeypatch.setattr(subprocess, "Popen", None)
    assert not own_showdown.open_showdown(config).package.is_patched


def test_patches_that_do_not_fit_are_left_out(checkout):
    with (checkout / "dist" / "sim" / "index.js").open("a", encoding="utf-8") as source:
        source.write("\nObject.freeze(module.exports.Battle.prototype);")
    assert own_showdown.fault_of_patches(Package.at(checkout), REG_MB).startswith("it fails")


def test_a_folder_that_is_not_a_built_showdown_says_what_to_do(tmp_path):
    with pytest.raises(UserError, match="is not Showdown"):
        Package.at(tmp_path)
    shutil.copy(PINNED.folder / "package.json", tmp_path)
    with pytest.raises(UserError, match="`node build`"):
        Package.at(tmp_path)
    assert Package.at(PINNED.folder.parent.parent) == Package.at(PINNED.folder)
