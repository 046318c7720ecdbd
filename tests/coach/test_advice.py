"""Advice on lineups and matchups."""

import contextlib
import json
import shutil
from pathlib import Path

from support import DATA, REG_MB, configure, mon

from vgc_rl.cli import advising
from vgc_rl.coach.advice import Adviser
from vgc_rl.teams.files import bundled_teams


def test_advice_brings_the_only_one_that_can_attack(context):
    idle = [mon(name, "healingwish") for name in ("Pichu", "Cleffa", "Igglybuff", "Togepi")]
    mine = "]".join([*idle, mon("Gardevoir", "dazzlinggleam", evs=",,,32,,32")])
    theirs = "]".join(mon(name) for name in ("Gible", "Axew", "Deino", "Bagon"))
    configure(context, max_turns=6)
    advice = Adviser(context.config, context.dispatcher, "random", mine).lineups(theirs, 80)
    assert len(advice.tried) == 30 and len(advice.finalists) == 6
    for lineup, score in advice.tried.items():
        assert 4 in (*lineup.leads, *lineup.back) or not (score.wins or lineup in advice.finalists)
    best, score = next(iter(advice.finalists.items()))
    assert score.wins and score.battles < advice.tried[best].battles
    assert advising._picture(advice, list("ABCDE")).startswith(b"\x89PNG")


def test_advise_lists_the_matchups_in_a_folder(context, monkeypatch, capsys):
    monkeypatch.setattr(
        "vgc_rl.cli.advising.open_context", lambda _: contextlib.nullcontext(context)
    )
    Path("field").mkdir()
    for path in sorted(bundled_teams(REG_MB).iterdir())[:3]:
        shutil.copy(path, "field")
    advising.advise(DATA / "pastes" / "clean.txt", Path("field"), "random", 4, as_json=True)
    rows = json.loads(capsys.readouterr().out)["matchups"]
    assert [row["battles"] for row in rows] == [4] * 3 and rows[0]["wins"] >= rows[-1]["wins"]
    assert "The worst of 3 matchups" in advising._matchups_text(rows, "random")
