"""Variants of the training teams."""

import pytest
from support import REG_I, REG_MB, configure

from vgc_rl.teams.files import bundled_teams, load_teams
from vgc_rl.teams.generation import mutate_teams
from vgc_rl.teams.sampling import draw_training_battle
from vgc_rl.training.teachers import Teacher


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


def test_mutation_reaches_training_and_the_replays_say_so(context, monkeypatch):
    monkeypatch.setattr("vgc_rl.teams.library.VARIANTS", 20)
    teacher = Teacher.named(context.config, context.dex, "fuzzy_heuristic")
    plain = teacher.provenance(context.config, context.teams)
    configure(context, team_mutation=0.5, realistic_teams=0)
    rng = context.config.rng("test")
    drawn = [
        team
        for _ in range(200)
        for team in draw_training_battle(context.config, rng, context.teams).teams
    ]
    assert 160 < sum(team in context.teams.training for team in drawn) < 240
    assert teacher.provenance(context.config, context.teams) != plain
