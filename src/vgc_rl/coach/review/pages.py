"""Reviews the games in a file or a folder, and writes their pages."""

import functools
import hashlib
import itertools
import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from vgc_rl.coach.judge import describe_judge, find_judge
from vgc_rl.coach.review.cache import ReviewCache
from vgc_rl.coach.review.findings import Review
from vgc_rl.coach.review.games import Batch, SavedGame, regular_player
from vgc_rl.coach.review.given_teams import GivenTeams
from vgc_rl.coach.review.job import ReviewJob
from vgc_rl.coach.review.summary import summarise
from vgc_rl.coach.review.turning_points import turning_points
from vgc_rl.errors import RunError, UserError
from vgc_rl.reporting.console import progress_bar
from vgc_rl.reporting.pages import render, signature
from vgc_rl.rollout.backend import in_order
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.outputs import is_replaceable, write_output

COMMAND = "review"

log = logging.getLogger(__name__)


def review_games(
    context: RunContext,
    batch: Batch,
    player: str | None,
    teams: GivenTeams,
    agent: str,
    out: Path | None,
) -> dict[str, Any]:
    """Writes one game's page or, for several games, a summary page and a folder of game pages.

    Returns the same findings as JSON data.
    """
    config, games = context.config, [*batch.games.values()]
    is_one = len(games) == 1 and not batch.unusable
    player = player or (None if teams.mine or len(games) == 1 else regular_player(games))
    judge = find_judge(config, context.dex, agent)
    about = describe_judge(config, agent, judge.calibration)
    job = ReviewJob(config.base_format, judge, config.seed, player, teams)
    subject = _subject(batch)
    page = out or _default_page(batch.path, subject)
    if is_one:
        review = context.dispatcher.workers.start(replace(job, log=games[0].log))()
        if not isinstance(review, Review):
            raise UserError(f"This game cannot be reviewed. {review}")
        return _write(review, about, page, subject)

    links, written = dict[str, Review](), []
    folder = page.with_name(f"{page.stem}-games")
    for game_id, review in _reviews(context, job, batch.games, folder / ".cache"):
        written.append(_write(review, about, folder / f"{game_id}.html", game_id))
        links[f"{folder.name}/{game_id}.html"] = review
    total = len(games) + batch.unusable
    if not links:
        raise UserError(f"None of the {total} games can be reviewed.")
    summary, skipped = summarise(list(links.values())), total - len(links)
    values = {"summary": summary, "links": links, "skipped": skipped, "judge": about}
    values["gimmick"] = "Mega Evolution" if context.dex.is_champions else "Terastallization"
    text = render("reviews.html", signature=signature(COMMAND, subject), **values)
    write_output(page, text.encode(), COMMAND)
    return asdict(summary) | {"skipped": skipped, "reviews": written, "page": str(page)}


def _reviews(
    context: RunContext, job: ReviewJob, games: dict[str, SavedGame], cache_folder: Path
) -> Iterator[tuple[str, Review]]:
    """Yields each game's id and review in turn. Skips, with a warning, a game that fails."""
    workers = context.dispatcher.workers
    cache = ReviewCache(cache_folder, job, context.dex.package.version)
    done = {key: review for key, game in games.items() if (review := cache.get(key, game.log))}
    if done:
        log.info("%d of the %d games have been reviewed already.", len(done), len(games))
    starts = (
        functools.partial(_review_or_fault, workers.start(replace(job, log=game.log)))
        for key, game in games.items()
        if key not in done
    )
    results = in_order(starts, workers)
    with progress_bar("Reviewing", len(games), " games", len(done)) as bar:
        for key, game in games.items():
            if key in done:
                yield key, done[key]
                continue
            if isinstance(result := next(results), Review):
                cache.put(key, game.log, result)
                yield key, result
            else:
                log.warning("Skipped %s. %s", game.source, result)
            bar.update()


def _review_or_fault(wait: Callable[[], Review | UserError]) -> Review | Exception:
    try:
        return wait()
    except RunError as error:  # The game has crashed or hung each worker that tried it.
        return error


def _subject(batch: Batch) -> str:
    """Returns an id for what a page reviews. A folder's id stays the same as games are added."""
    if batch.path.is_file() and len(batch.games) == 1:
        return next(iter(batch.games))
    return hashlib.sha256(os.fsencode(batch.path.resolve())).hexdigest()[:16]


def _default_page(path: Path, subject: str) -> Path:
    """Returns a path named after the replay, numbered if another review already has that name."""
    stem = path.resolve().name if path.is_dir() else path.stem
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    pages = (Path("reviews", f"{name}.html") for name in names)
    return next(page for page in pages if is_replaceable(page, COMMAND, subject))


def _write(review: Review, judge: str, page: Path, subject: str) -> dict[str, Any]:
    points = turning_points(review)
    values = {"review": review, "turning_points": points, "judge": judge}
    text = render("review.html", signature=signature(COMMAND, subject), **values)
    write_output(page, text.encode(), COMMAND)
    return asdict(review) | {
        "turning_points": [point._asdict() for point in points],
        "page": str(page),
    }
