"""Ratings in training, variants of teams, and runs of their own."""

import json
from pathlib import Path

import pytest
import torch
from support import DATA, REG_I, REG_MB, configure, curves, vgc_rl

from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.showdown.teams import bundled_teams, load_teams, mutate_teams
from vgc_rl.stages import league, offshoots, replay_gen, self_play, train_loop
from vgc_rl.stages.agent_names import find_checkpoint
from vgc_rl.stages.evaluation import Pairing, Score, paired_jobs, play_pairings
from vgc_rl.stages.offshoots import Offshoot, open_offshoot
from vgc_rl.stages.run_state import resume_or_start

MY_TEAM = DATA / "pastes" / "clean.txt"


def same(one, other):
    return all(torch.equal(one.weights[name], other.weights[name]) for name in one.weights)


def files_of_main_run():
    paths = [*Path("checkpoints").glob("*.pt"), *Path("checkpoints/pool").glob("*.pt")]
    return {path: path.read_bytes() for path in paths}


@pytest.mark.parametrize("format", [REG_MB, REG_I])
def test_variants_are_legal_new_varied_and_seeded(showdown, format):
    teams = [team.packed for team in load_teams(showdown, format, bundled_teams(format))]
    variants = mutate_teams(showdown, format, teams, 40, seed=1)
    assert len(set(variants) - set(teams)) == 40
    verdicts = showdown.call("validateTeams", format=format, teams=variants)
    assert [verdict.get("packed") for verdict in verdicts] == variants
    assert variants[:5] == mutate_teams(showdown, format, teams, 5, seed=1)

    def seen(group, *fields):
        sets = (member.split("|") for team in group for member in team.split("]"))
        return {(member[0], *(member[field] for field in fields)) for member in sets}

    def lineups(group):
        return {frozenset(seen([team])) for team in group}

    item, moves, spread = 2, 4, 6
    assert all(seen(variants, field) - seen(teams, field) for field in (item, moves, spread))
    assert lineups(variants) - lineups(teams)


def test_mutation_reaches_training_and_the_replays_say_so(setting, monkeypatch):
    monkeypatch.setattr("vgc_rl.stages.setting.VARIANTS", 20)
    plain = replay_gen.provenance_of(setting, "fuzzy_heuristic")
    configure(setting, team_mutation=0.5)
    rng = setting.rng("test")
    drawn = [team for _ in range(200) for team in setting.draw_training_battle(rng).teams]
    assert 160 < sum(team in setting.training_teams for team in drawn) < 240
    assert replay_gen.provenance_of(setting, "fuzzy_heuristic") != plain


def test_with_teams_of_their_own_only_the_seats_swap(setting):
    [mine] = setting.load_teams(MY_TEAM)
    [job] = paired_jobs(setting, Pairing("random", "random", setting.eval_teams, [mine]), 20)
    for first, second in zip(job.matches[::2], job.matches[1::2], strict=True):
        assert (first.players, second.players) == (("A", "B"), ("B", "A"))
        assert first.spec.teams[0] == mine and second.spec.teams == first.spec.teams[::-1]
        assert first.spec.seed != second.spec.seed


def test_an_agent_against_itself_scores_a_half(setting):
    configure(setting, max_turns=100)
    teams = setting.eval_teams
    [score] = play_pairings(setting, [Pairing("random", "random", teams, teams, teams)], 60)
    low, high = score.as_json()["ci95"]
    assert score.battles == 60 and low < 0.5 < high


def test_best_stays_until_a_better_one_comes_and_outlives_a_stop(setting, monkeypatch):
    wins = iter([70, 40, 90])

    def results(setting, pairings, battles, purpose):
        won = next(wins)
        return [Score(won, 100 - won) for _ in pairings]

    monkeypatch.setattr(league, "play_pairings", results)
    learners = []
    for episode, best in ((3, 0), (4, 0), (5, 2)):
        configure(setting, num_episodes=episode)
        train_loop.train(setting)
        learners.append(find_checkpoint(setting, "latest"))
        assert [same(find_checkpoint(setting, "best"), each) for each in learners].index(
            True
        ) == best
    logged = curves(setting.config.run_dir)
    assert logged["rating/best_episode"] == [(3, 3), (4, 3), (5, 5)]
    assert logged["rating/latest"][0][1] == pytest.approx(1147, abs=2)


def test_a_specialist_holds_its_team_in_a_run_of_its_own(setting):
    before, main = files_of_main_run(), setting.config
    configure(setting, my_team=MY_TEAM, num_episodes=2, width=64, self_play_prob=0)
    open_offshoot(setting, Offshoot("latest", None, None), fresh=False)
    state = resume_or_start(setting)
    start = Checkpoint.of(state.network)
    assert state.progress.episode == 0
    state.pool.seeds = ["start"]
    policy = start.to_bytes()
    rivals = self_play.Rivals(state.pool, {"start": policy})
    for outcome in self_play.start_collecting(setting, policy, rivals, 0)().outcomes:
        match = outcome.match
        assert [match.spec.teams[match.players.index("learner")]] == setting.my_teams

    train_loop.train(setting)
    configure(setting, my_team=None, num_episodes=3)
    with pytest.raises(UserError, match=r"is a specialist.*my_team=.*clean\.txt"):
        train_loop.train(setting)
    setting.config = main
    assert same(start, find_checkpoint(setting, "latest"))
    assert not same(start, find_checkpoint(setting, "specialist-clean-from-latest/latest"))
    assert files_of_main_run() == before and not Path("training.log").exists()


def test_an_exploiter_meets_only_a_frozen_copy_of_its_target(setting, monkeypatch):
    main, target, met = setting.config, find_checkpoint(setting, "latest"), set()
    start = setting.start

    def watching(job):
        met.update(match.players for match in job.matches if job.subject)
        return start(job)

    monkeypatch.setattr(setting, "start", watching)
    monkeypatch.setattr(offshoots, "REPORT_BATTLES_PER_EVAL_BATTLE", 1)
    for episodes, offshoot in ((1, Offshoot(None, "latest", "x")), (2, Offshoot(None, None, "x"))):
        setting.config = main.model_copy(update={"num_episodes": episodes, "eval_battles": 2})
        open_offshoot(setting, offshoot, fresh=False)
        train_loop.train(setting)
        main.checkpoint_path.unlink(missing_ok=True)
    assert {frozenset(players) for players in met} == {frozenset(["learner", "target"])}
    assert same(target, Checkpoint.load(Path("checkpoints/x/pool/target.pt")))
    assert [step for step, _ in curves("runs/x")["win_rate/target_sampled"]] == [1, 2]
    assert ["against latest" in line for line in offshoots.exploit_report(setting)] == [True] * 2

    setting.config = main
    with pytest.raises(UserError, match="began with --exploit latest"):
        open_offshoot(setting, Offshoot(None, "random", "x"), fresh=False)


@pytest.mark.parametrize(
    ("offshoot", "message"),
    [
        (Offshoot("random", None, None), "no weights to start from"),
        (Offshoot("max_base_power", None, None), "needs its clone"),
        (Offshoot("best", None, None), "does not exist yet"),
        (Offshoot("latest", None, "../up"), "cannot name a run"),
        (Offshoot("latest", None, "pool"), "cannot name a run"),
    ],
)
def test_a_run_that_cannot_begin_says_why(setting, offshoot, message):
    before = set(Path().rglob("*"))
    with pytest.raises(UserError, match=message):
        open_offshoot(setting, offshoot, fresh=False)
    assert set(Path().rglob("*")) == before


def test_rate_gives_a_table_ratings_and_a_picture(workspace):
    arguments = ["rate", "random", "fuzzy_heuristic", "-n", 12, "--set", "num_envs=1", "--json"]
    result = json.loads(vgc_rl(*arguments).stdout)
    assert list(result["ratings"]) == ["fuzzy_heuristic", "random"]
    assert result["ratings"]["random"] == {"rating": 1000, "ci95": [1000, 1000]}
    one, other = result["matches"]
    assert (one["wins"], one["battles"]) == (other["losses"], 12)
    assert Path(result["heat_map"]).read_bytes().startswith(b"\x89PNG")
