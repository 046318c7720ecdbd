"""A specialist carries its team."""

import shutil
from pathlib import Path

import pytest
from support import DATA, REG_I, as_written

from vgc_rl import load_agent
from vgc_rl.coach.duel import fresh_match
from vgc_rl.errors import UserError
from vgc_rl.live.poke_env_player import PokeEnvPlayer
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime.dispatch import Dispatcher

TEAM, OTHER = DATA / "pastes" / "clean.txt", DATA / "pastes" / "formes-clean.txt"


@pytest.fixture
def held(monkeypatch):
    """Calling it gives the teams that each player has held since the last call."""
    seen, start = [], Dispatcher.start

    def watching(self, job):
        for match in job.matches:
            seen.extend(zip(match.players, match.spec.teams, strict=True))
        return start(self, job)

    def by_player():
        teams = {name: {team for who, team in seen if who == name} for name, _ in seen}
        seen.clear()
        return teams

    monkeypatch.setattr(Dispatcher, "start", watching)
    return by_player


def test_every_command_gives_it_its_team_once_the_file_is_gone(command, context, held):
    [mine], [other] = context.teams.load(TEAM), context.teams.load(OTHER)
    shutil.copy(TEAM, "mine.txt")
    command("train --set my_team=mine.txt --set num_episodes=3 --set eval_battles=2")
    Path("mine.txt").unlink()
    held()
    printed = command("eval latest random -n 4")
    assert held()["A"] == {mine} and "with its own team against the bundled teams" in printed
    for line in ("export best --out shared -n 2", "rate shared random -n 2", "report -n 2"):
        command(line)
        assert held()["A"] == {mine}, line
    assert "held the specialist's team" in as_written(Path("runs/ppo_training/report.html")).text
    command("eval shared best -n 2 --team-a", OTHER)
    assert held() == {"A": {other}, "B": {mine}}
    command("train --exploit shared --set num_episodes=1")
    assert held()["target"] == {mine}

    assert fresh_match(context, "search:shared", None, None).spec.teams[1] == mine
    assert context.teams_to_play("shared", OTHER) == [other]
    assert PokeEnvPlayer(load_agent("shared"), start_listening=False).next_team == mine


def test_a_specialist_of_version_3_holds_the_team_in_its_file(command, context, held):
    shutil.rmtree("checkpoints")
    shutil.copytree(DATA / "v3" / "workspace", Path(), dirs_exist_ok=True)
    command("eval latest best -n 2")
    mine = set(context.teams.load(Path("team.txt").resolve()))
    assert held() == {"A": mine, "B": mine}
    Path("team.txt").unlink()
    with pytest.raises(UserError, match=r"specialist in team\.txt, which does not exist"):
        command("eval best random -n 2")


@pytest.mark.parametrize("name", ["checkpoint.pt", "export"])
def test_an_agent_of_version_4_holds_its_team(context, name):
    assert context.teams_to_play(str(DATA / "v4" / name), None) == context.teams.load(TEAM)


def test_a_stored_team_is_validated_and_stays_in_its_format(context, caplog):
    agent = Checkpoint.load(DATA / "v4" / "checkpoint.pt")
    agent.teams = (agent.teams[0].replace("]", "\n/forfeit\n", 1),)
    agent.save(Path("forged.pt"))
    with pytest.raises(UserError, match="The agent's own team"):
        context.teams_to_play("forged.pt", None)
    agent.format = REG_I
    agent.save(Path("foreign.pt"))
    assert context.teams_to_play("foreign.pt", None) == context.teams.load(None)
    assert f"its team is for {REG_I} and is not used" in caplog.text
