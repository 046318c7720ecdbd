"""Tables of win rates, as text and as pictures."""

import io
from collections.abc import Mapping, Sequence

from vgc_rl.reporting.intervals import Estimate
from vgc_rl.reporting.pages import signature

WinRates = Sequence[Sequence[float | None]]


def table_text(ratings: Mapping[str, Estimate], win_rates: WinRates) -> str:
    width = max(map(len, ratings))
    numbers = "".join(f"{number:>6}" for number in range(1, len(ratings) + 1))
    lines = [f"{'':<{width + 4}}{'rating':>7}  {'95% interval':<14}{numbers}"]
    for number, (name, row) in enumerate(zip(ratings, win_rates, strict=True), start=1):
        value, low, high = ratings[name]
        interval = f"{low:.0f} to {high:.0f}" if high > low else "anchor"
        cells = "".join(f"{'-' if rate is None else f'{rate:.0%}':>6}" for rate in row)
        lines.append(f"{number:>2}  {name:<{width}}{value:>7.0f}  {interval:<14}{cells}")
    return "\n".join(lines)


def heat_map_png(ratings: Mapping[str, Estimate], win_rates: WinRates, title: str) -> bytes:
    rows = [f"{name}  {rating.value:.0f}" for name, rating in ratings.items()]
    return grid_png(rows, list(ratings), win_rates, title, "rate")


def grid_png(
    rows: Sequence[str], columns: Sequence[str], win_rates: WinRates, title: str, command: str
) -> bytes:
    from matplotlib.figure import Figure  # Slow to import, and only needed here.

    count = len(rows)
    figure = Figure(figsize=(0.7 * count + 3.5, 0.55 * count + 2.2), layout="constrained")
    axes = figure.subplots()
    cells = [[float("nan") if rate is None else rate for rate in row] for row in win_rates]
    axes.imshow(cells, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    for y, row in enumerate(win_rates):
        for x, rate in enumerate(row):
            if rate is not None:
                colour = "white" if abs(rate - 0.5) > 0.3 else "black"
                axes.text(x, y, f"{rate:.0%}", ha="center", va="center", color=colour)
    # A name may hold a $, which must not be read as mathematics.
    axes.set_yticks(range(count), rows, parse_math=False)
    axes.set_xticks(range(count), columns, rotation=35, ha="right", parse_math=False)
    figure.suptitle(title, fontsize=10, parse_math=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130, metadata={"Software": signature(command)})
    return picture.getvalue()
