"""A person in the terminal."""

import itertools
import re

from vgc_rl.cli import playing


def test_a_duel_is_played_to_its_end_through_bad_input(workspace, monkeypatch, capsys):
    answers = itertools.chain(["1123", "x", "1 2 3 4", "99", "1", "b"], itertools.cycle("121"))
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    playing.duel("random")
    shown = capsys.readouterr().out
    assert shown.count("Give four different numbers") == 2 and "not on offer" in shown
    assert "=== Turn 1" in shown and re.search(r"(Our side|The foe) won\.|is a tie", shown)

    monkeypatch.setattr("builtins.input", lambda prompt: "q")
    playing.duel("random")
    assert "You forfeited" in capsys.readouterr().out
