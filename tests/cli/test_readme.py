"""The README's recipes, command by command, at a tiny size."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

from live_support import assert_clean, player, together
from support import ROOT

from vgc_rl.cli import playing
from vgc_rl.teams.packed import species_of

TINY = {r"-n \d+": "-n 2", r"--minutes \d+": "--minutes 0.02"}


def recipe(heading):
    """Its commands, each without `uv run vgc-rl`."""
    section = (ROOT / "README.md").read_text("utf-8").split(f"\n## {heading}")[1].split("\n## ")[0]
    for size, tiny in TINY.items():
        section = re.sub(size, tiny, section)
    return re.findall(r"(?m)^uv run vgc-rl (.+)", section)


def test_an_agent_is_trained_from_nothing(command, monkeypatch):
    Path("empty").mkdir()
    Path(".ppoconfig").rename("empty/.ppoconfig")
    monkeypatch.chdir("empty")
    *_, score = map(command, recipe("Train an agent"))
    assert Path("checkpoints/ppo_checkpoint.pt").exists()
    assert re.match(r"latest wins [\d.]+% against fuzzy_heuristic", score)


def test_a_bot_is_made_and_played_against_and_the_game_is_reviewed(
    command, context, dex, teams, port, monkeypatch
):
    train, serve, play = recipe("Make a bot")
    [review] = recipe("Review your game")
    Path("team.txt").write_text(teams[0], "utf-8")
    command(train)
    [record] = Path("runs/mine").glob("*.ppoconfig")
    settings = set(record.read_text("utf-8").splitlines())
    assert {"opponent=people", "lr=0.01"} <= settings  # A specialist's default, and the file's own.

    assert serve == "serve"  # The `port` fixture has started that server.
    monkeypatch.setattr(playing, "open_context", lambda given: nullcontext(context.for_run(given)))
    person = player(port, dex, teams[0], "MyName", "random", challenge="MyBot")
    with ThreadPoolExecutor() as threads:
        challenge = threads.submit(asyncio.run, together(person))
        command(play.replace(":8000", f":{port}"), "-n", 1, "--set", "search_outcomes=4")
        challenge.result()
    assert_clean(person)

    [log] = (path.read_text("utf-8") for path in Path("battles").glob("*.log"))
    page = f'<!DOCTYPE html><script type="text/plain" class="battle-log-data">{log}</script>'
    Path("game.html").write_text(page, "utf-8")
    assert "reviews" in command(review, "--set", "review_outcomes=8")
    text = Path("reviews/game.html").read_text("utf-8")
    assert "MyBot" in text and all(name in text for name in species_of(teams[0]))
