"""Reviews the games in a file or a folder, and writes their pages."""

import logging
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from vgc_rl.coach.judge import describe_judge, find_judge
from vgc_rl.coach.review.findings import Review
from vgc_rl.coach.review.job import ReviewJob
from vgc_rl.coach.review.summary import summarise
from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.files import write_atomically
from vgc_rl.replays.human.files import Skip, logs_in
from vgc_rl.replays.human.games import heading_of
from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.pages import render
from vgc_rl.runtime.context import RunContext

MAX_GAMES = 2000

log = logging.getLogger(__name__)


def games_in(path: Path) -> list[str]:
    logs, skipped = dict[str, None](), Counter[str]()
    for found in logs_in([path]):
        if isinstance(found, Skip):
            skipped[found.reason] += 1
        else:
            logs[found] = None
        if len(logs) > MAX_GAMES:
            raise UserError(f"{path} holds more than the limit of {MAX_GAMES:,} games.")
    if not logs:
        raise UserError(f"{path} holds no game: {', '.join(skipped) or 'it is empty'}.")
    for reason, count in skipped.items():
        log.warning("Skipped %d in %s: %s.", count, path, reason)
    return list(logs)


def review_games(
    context: RunContext,
    logs: list[str],
    player: str | None,
    my_team: str | None,
    agent: str,
    page: Path,
) -> dict[str, Any]:
    """Write one game's page, or for several a summary with theirs in a folder beside it.

    Returns the same as JSON.
    """
    config = context.config
    judge = find_judge(config, context.dex, agent)
    player = player or (None if my_team or len(logs) == 1 else _regular_player(logs))
    job = ReviewJob(config.base_format, judge, config.seed, player, my_team)
    reviews: dict[int, Review] = {}
    with progress_bar("Reviewing" if logs[1:] else None, len(logs), " games") as bar:
        found = context.dispatcher.workers.map(replace(job, log=text) for text in logs)
        for number, review in enumerate(found, start=1):
            if isinstance(review, Review):
                reviews[number] = review
            elif len(logs) == 1:
                raise UserError(f"This game cannot be reviewed. {review}")
            else:
                log.warning("Skipped game %d. %s", number, review)
            bar.update()
    if not reviews:
        raise UserError(f"None of the {len(logs)} games can be reviewed.")

    about = describe_judge(config, agent)
    if len(logs) == 1:
        return _write(reviews[1], about, page)
    links = {f"{page.stem}-games/{number}.html": review for number, review in reviews.items()}
    games = [_write(review, about, page.parent / link) for link, review in links.items()]
    summary = summarise(list(reviews.values()))
    text = render("reviews.html", summary=summary, links=links, judge=about)
    write_atomically(page, text.encode())
    return asdict(summary) | {
        "skipped": len(logs) - len(games),
        "reviews": games,
        "page": str(page),
    }


def _write(review: Review, judge: str, page: Path) -> dict[str, Any]:
    write_atomically(page, render("review.html", review=review, judge=judge).encode())
    points = [point._asdict() for point in review.turning_points()]
    return asdict(review) | {"turning_points": points, "page": str(page)}


def _regular_player(logs: list[str]) -> str:
    counts = Counter(to_id(name) for text in logs for name in heading_of(text)[1] if name)
    (name, games), *others = counts.most_common(2) or [("", 0)]
    if 2 * games <= len(logs) or (others and others[0][1] == games):
        raise UserError("Whose games are these? Give --side NAME, or --side p1.")
    return name
