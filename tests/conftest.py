import pytest
from support import REG_MB

from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.teams import bundled_teams, load_teams


@pytest.fixture(scope="session")
def showdown():
    with Showdown() as process:
        yield process


@pytest.fixture(scope="session")
def dex(showdown):
    return load_dex(showdown, REG_MB)


@pytest.fixture(scope="session")
def teams(showdown):
    return [team.packed for team in load_teams(showdown, REG_MB, bundled_teams(REG_MB))]


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty current folder, with a name that breaks careless paths."""
    folder = tmp_path / "Pokémon runs"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
