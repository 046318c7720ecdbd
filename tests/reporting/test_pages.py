"""The replay page and the report."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import DATA, HOSTILE, Page, as_written, configure, curves

from vgc_rl import run_report
from vgc_rl.cli import viewing
from vgc_rl.coach.commentary import Commentator
from vgc_rl.config.file import GivenSettings
from vgc_rl.errors import UserError
from vgc_rl.replays.shards import read_replays
from vgc_rl.reporting.diagnostics import diagnostics
from vgc_rl.reporting.habits import Habits
from vgc_rl.reporting.narration import narrate
from vgc_rl.reporting.report_page import report_page
from vgc_rl.training import train_loop

SHARD = Path("replays/fuzzy_heuristic/000001.jsonl.gz")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def in_chromium(path):
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --no-proxy-server --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    profile = f"--user-data-dir={path.resolve().parent / 'profile'}"
    command = [CHROMIUM, *flags.split(), offline, profile, path.resolve().as_uri()]
    return Page(
        subprocess.run(command, capture_output=True, timeout=90, check=True).stdout.decode()
    )


@pytest.fixture
def hostile_team(workspace):
    path = workspace / "team.txt"
    paste = (DATA / "pastes" / "clean.txt").read_text(encoding="utf-8")
    path.write_text(f"=== {HOSTILE} ===\n\n{paste}", encoding="utf-8")
    return path.resolve()


def test_narration():
    lines = [
        "|move|p2a: Garchomp|Dragon Claw|p1b: Milotic",
        "|-damage|p1b: Milotic|101/202",
        "|-damage|p2a: Garchomp|90/100|[from] item: Life Orb",
        "|-sidestart|p1: p1|move: Tailwind",
        "|-weather|RainDance|[upkeep]",
        "|-heal|p2b: Toxapex|50/100y|[silent]",
        "|win|p2",
    ]
    assert narrate(lines, "p1") == [
        "The foe's Garchomp used Dragon Claw on Milotic.",
        "  Milotic fell to 50%.",
        "  The foe's Garchomp fell to 90% (Life Orb).",
        "  Tailwind began on our side.",
        "The foe won.",
    ]


@pytest.mark.parametrize("read", [as_written, in_chromium])
def test_a_replay_page_shows_notes_and_hostile_names_as_text(context, hostile_team, read):
    replay = read_replays(SHARD)[0]
    [replay["teams"][0]] = context.teams.load(hostile_team)
    view = next(filter(None, replay["views"]))
    foe = "p1" if view is replay["views"][1] else "p2"
    for step in view:
        step["lines"] = [re.sub(rf"\|({foe}[ab]?: )", rf"|\1{HOSTILE}", x) for x in step["lines"]]
    Commentator(context.config, context.dex, context.teams, "latest").write_page(
        Path("page.html"), replay
    )
    page = read(Path("page.html"))
    assert f"{HOSTILE} (Milotic" in page.text and f"The foe's {HOSTILE}" in page.text
    assert [script.get("class") for script in page.scripts] == ["battle-log-data", None]
    lineups = re.findall(r"%\s*Lead with (.+?) and (.+?); (.+?) and (.+?) behind", page.text)
    assert len({(frozenset(each[:2]), frozenset(each[2:])) for each in lineups}) == 3
    assert page.text.count("Chance of winning") == page.text.count("Chose:") > 2


def test_watch_takes_a_shard_or_plays_afresh_and_eval_keeps_pages(command, capsys):
    viewing.watch(str(SHARD), battle=2, config=Path("settings.ppoconfig"))
    assert "estimated by latest" in as_written(Path(capsys.readouterr().out.strip())).text
    viewing.watch("random", "random", battle=5, out=Path("fresh.html"))
    assert "random against random" in as_written(Path("fresh.html")).text
    with pytest.raises(UserError, match="only 2 battles"):
        viewing.watch(str(SHARD), battle=3)

    for _ in range(2):
        command("eval fuzzy_heuristic random -n 2 --save-replays kept")
    pages = sorted(Path("kept").iterdir())
    assert [page.name[:5] for page in pages] == ["00001", "00002", "00003", "00004"]
    for page in pages:
        assert ("Our side won." in as_written(page).text) == page.stem.endswith("won")


def test_the_report(context, hostile_team):
    configure(context, num_episodes=4, eval_battles=2, my_team=hostile_team)
    train_loop.train(context)
    facts = run_report.gather(context, GivenSettings.of(context.config), None, 2)
    assert facts.curves == curves(context.config.run_dir) and facts.habits.battles == 2
    assert {"latest", "best", "seed_fuzzy_heuristic", "snapshot_000002"} <= set(facts.ratings)
    source = report_page(facts)
    assert source.count("<svg") == 7 and not re.search(r'(src|href)="(?!#)', source)
    Path("report.html").write_text(source, encoding="utf-8")
    for read in (as_written, in_chromium)[: 1 + bool(CHROMIUM)]:
        page = read(Path("report.html"))
        assert f"{HOSTILE} (Milotic" in page.text and "eval_battles=2" in page.text
        assert page.scripts == []


def test_habits_count_what_was_on_offer(dex):
    def turn(choice, **extra):
        moves = [{"id": "protect", "target": "self"}, {"id": "surf", "target": "allAdjacent"}]
        active = [{"moves": moves, **extra}, {"moves": moves[1:], "trapped": True}]
        request = {"active": active, "side": {"pokemon": [{"condition": "1/1"}] * 3}}
        return {"lines": [], "request": request, "choice": choice, "label": True}

    habits = Habits()
    view = [turn("move 1 mega, move 1", canMegaEvo=True), turn("move 2, move 1")]
    habits.add(dex, [*view, turn("switch 3, move 1"), turn("move 1, move 1")], won=True)
    assert habits.taken == {"protect": 2, "switch": 1, "gimmick": 1}
    assert habits.offered == {"protect": 4, "switch": 4, "gimmick": 1}


@pytest.mark.parametrize(
    ("tag", "value", "key"),
    [
        ("train/entropy", 0.05, "entropy_coef"),
        ("train/kl", 0.08, "lr"),
        ("train/explained_variance", 0.01, "value_coef"),
        ("battle/cut_share", 0.3, "max_turns"),
    ],
)
def test_each_diagnostic_names_its_key(tag, value, key):
    sound = {"train/entropy": 1, "train/kl": 0.005, "train/explained_variance": 0.6}
    healthy = {name: [(step, level) for step in range(50)] for name, level in sound.items()}
    assert list(diagnostics(healthy)) == []
    ill = [(step, value if step >= 35 else sound.get(tag, 0)) for step in range(50)]
    [diagnostic] = diagnostics(healthy | {tag: ill})
    assert key in diagnostic.remedy
