"""Custom rules, a retired regulation, and agents that move from one format to another."""

from dataclasses import replace

import pytest
from support import DATA, REG_I, REG_MB, configure, fork_into

from vgc_rl.config import Config, load_config
from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime.agent_names import find_checkpoint, mention_other_format
from vgc_rl.runtime.context import open_context
from vgc_rl.showdown.dex import load_dex, load_vgc_dex
from vgc_rl.teams import library
from vgc_rl.teams.files import teams_in
from vgc_rl.teams.usage import parse_usage, shipped_text
from vgc_rl.training import train_loop

REG_H, REG_MA = "gen9vgc2025regh", "gen9championsvgc2026regma"


def test_custom_rules_are_tidied_and_read_back(tmp_path):
    config = Config(format="[Gen 9] VGC 2025 Reg I @@@ -Flutter  Mane,\n Best of = 3, ")
    assert config.format == f"{REG_I}@@@-Flutter Mane,Best of = 3"
    (tmp_path / "saved").write_text(config.as_text(), encoding="utf-8")
    assert load_config(tmp_path / "saved") == config
    assert Config(format=f"{REG_MB}bo3@@@-Mew").base_format == f"{REG_MB}@@@-Mew"


@pytest.mark.parametrize(
    ("rules", "message"),
    [("No Such Rule", "Unrecognized rule"), ("!!Picked Team Size = 6", "four of six")],
)
def test_rules_that_cannot_be_played_are_refused(showdown, rules, message):
    with pytest.raises(UserError, match=message):
        load_vgc_dex(showdown, f"{REG_I}@@@{rules}")


def test_reg_h_bans_the_legendary_and_the_paradox(showdown):
    legal = set(showdown.call("legalSpecies", format=REG_H))
    banned = "fluttermane gougingfire ragingbolt ironboulder ironcrown walkingwake ironleaves"
    banned += " miraidon calyrexice urshifu ogerponwellspring chiyu okidogi cresselia pecharunt"
    assert not legal & set(banned.split()) and {"archaludon", "ursalunabloodmoon"} <= legal
    names = "Flutter Mane, Incineroar, Rillaboom, Amoonguss, Pelipper, Gholdengo"
    assert teams_in(showdown, REG_I, names, "a paste")
    for format_id in REG_H, f"{REG_I}@@@-Flutter Mane":
        load_vgc_dex(showdown, format_id)
        with pytest.raises(UserError, match=r"Flutter Mane.* banned"):
            teams_in(showdown, format_id, names, "a paste")
        assert teams_in(showdown, format_id, names.replace("Flutter Mane", "Dragonite"), "a paste")


def test_an_agent_trains_on_in_a_format_with_no_teams(context, caplog, monkeypatch):
    monkeypatch.setattr(library, "GENERATED", 6)
    mention_other_format.cache_clear()
    configure(context, format=REG_H, num_episodes=1, max_turns=4)
    with open_context(context.config) as moved:
        with pytest.raises(UserError, match=f"was made with format={REG_MB}"):
            train_loop.train(moved)
        start, forked = str(DATA / "v3" / "relational.pt"), moved.for_run(moved.config)
        find_checkpoint(moved.config, moved.dex, start)
        fork_into(forked, start, name="h")
        train_loop.train(forked)
        assert forked.dispatcher.failures.count == 0 and len(moved.teams.training) == 6
    assert Checkpoint.load(forked.config.checkpoint_path).format == REG_H
    assert caplog.text.count(f"was trained for {REG_MB}") == 1 and "random ones" not in caplog.text


@pytest.mark.parametrize(
    ("format_id", "lender"), [(REG_MA, REG_MB), (REG_I, REG_I), (REG_H, REG_I)]
)
def test_a_moved_agent_guesses_sets_by_the_nearest_statistics(showdown, format_id, lender):
    stored = Checkpoint.load(DATA / "v3" / "relational.pt")
    stored.architecture = replace(stored.architecture, beliefs=shipped_text(REG_MB))
    dex = load_dex(showdown, format_id)
    beliefs = parse_usage(dex, stored.network(dex).architecture.beliefs)
    expected = parse_usage(load_dex(showdown, lender), shipped_text(lender))
    assert beliefs.species["incineroar"] == expected.species["incineroar"]
