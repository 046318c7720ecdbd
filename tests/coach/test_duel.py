"""A person in the terminal."""

import itertools
import random
import re
import secrets
from pathlib import Path

import pytest

from vgc_rl.cli import duelling
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.errors import UserError
from vgc_rl.teams.usage_files import load_usage


def test_a_duel_is_played_to_its_end_through_bad_input(workspace, monkeypatch, capsys, dex):
    monkeypatch.setattr(secrets, "SystemRandom", lambda: random.Random(1))
    answers = itertools.chain(
        ["1123", "x", "?", "1 2 3 4", "?", "99", "1", "b"], itertools.cycle(map(str, range(1, 15)))
    )
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    duelling.duel("random", overrides=["review_outcomes=1"])
    shown = capsys.readouterr().out
    assert shown.count("Give four different numbers") == 2 and "not on offer" in shown
    assert "=== Turn 1" in shown and re.search(r"(Our side|The foe) won\.|is a tie", shown)
    assert "The policy's likeliest choices, without search:" in shown
    assert re.search(r"~ *\d+% .*\n(.*\n)+The foe is likely", shown)

    [saved] = Path("battles").iterdir()
    game = OpenedReplay.of(saved.read_text(encoding="utf-8"), load_usage(dex), "You")
    assert (game.side, game.game.winner == 0) == (0, "Our side won" in shown)

    # The other side of that game, from its third turn until a forfeit in the next.
    def answer(prompt):
        printed.append(capsys.readouterr().out)
        return "q" if "=== Turn 4" in "".join(printed) else next(answers)

    printed = []
    monkeypatch.setattr("builtins.input", answer)
    duelling.duel("random", replay=saved, turn=3, side="Agent", logs=Path("again"))
    assert "You forfeited" in capsys.readouterr().out and "=== Turn 3" in printed[0]
    [branch] = Path("again").iterdir()
    other = OpenedReplay.of(branch.read_text(encoding="utf-8"), load_usage(dex), "You")
    assert other.side == 1 and other.lines_until(3) == game.lines_until(3) and other.at_turn(1, 3)
    with pytest.raises(UserError, match="no turn 999"):
        duelling.duel("random", replay=saved, turn=999)


def test_a_hint_is_given_after_a_faint_from_before_the_start(workspace, monkeypatch, capsys):
    Path("position.txt").write_text(
        "Turn 3\nYou:\n> Garchomp\n> Charizard\nWhimsicott: fainted\nKingambit: in the back\n"
        "Sylveon: not seen\nFarigiraf: not seen\n\n"
        "Foe:\n> Sneasler\n> Swampert\nPelipper: fainted\nIncineroar: not seen\n"
        "Archaludon: not seen\nSinistcha: not seen\n",
        encoding="utf-8",
    )
    answers = iter("?q")
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    duelling.duel("random", replay=Path("position.txt"), overrides=["review_outcomes=1"])
    assert "The foe is likely to play" in capsys.readouterr().out
