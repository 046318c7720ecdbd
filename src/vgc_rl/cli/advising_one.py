"""Builds the result of `advise` against one team, in the form that `--json` prints."""

import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from vgc_rl.agents.roster import build_lookahead
from vgc_rl.cli.spread_text import Row
from vgc_rl.coach.advice import Advice, Adviser, Contest, Lineup
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.review.summary import lineup_name
from vgc_rl.reporting.heat_map import grid_png
from vgc_rl.runtime.agent_names import is_neural
from vgc_rl.runtime.context import RunContext
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.teambuilding.calculator import Calculator
from vgc_rl.teambuilding.matchup_sheet import matchup_sheet
from vgc_rl.teams.packed import unpack

if TYPE_CHECKING:
    from vgc_rl.coach.scouting import PastGame, Scouting

HABITS_SHOWN = 3
SHARE_FOR_AN_ANSWER = 1 / 15
"""Share of the battle budget that each lineup plays against each of the foe's likely leads."""


@dataclass
class Matchup:
    context: RunContext
    agent: str
    adviser: Adviser
    theirs: str
    fillings: Sequence[str]
    scouting: "Scouting | None"

    def __post_init__(self) -> None:
        self._names, self._foes = map(self.context.teams.members, (self.adviser.mine, self.theirs))
        numbers = [self.context.dex.species[each.species].number for each in unpack(self.theirs)]
        self._habits = self.scouting.lineups(numbers) if self.scouting else None

    def advise(self, battles: int) -> tuple[Row, bytes]:
        """Returns the advice as JSON data, and the heat map as a PNG."""
        context, adviser = self.context, self.adviser
        advice = adviser.lineups(self.fillings, battles, self._habits)
        teams = unpack(adviser.mine), unpack(self.theirs)
        sheet = matchup_sheet(Calculator(context.showdown, context.dex), *teams)
        found: Row = {
            "lineups": [self._named(each) | s.as_json() for each, s in advice.finalists.items()],
            "lost_games": adviser.lost[self.fillings[0]].as_json(),
            "speeds": [row._asdict() for row in sheet.speeds],
            "damage": [row._asdict() for row in sheet.damage],
            "damage_by_field": {
                name: [row._asdict() for row in rows]
                for name, rows in sheet.damage_by_field.items()
            },
        }
        if self.scouting:
            found["their_habits"] = self._as_scouted(self.scouting.games)
        if is_neural(self.agent):
            found = self._with_network(advice, max(1, round(SHARE_FOR_AN_ANSWER * battles))) | found
        return found, self._picture(advice)

    def _with_network(self, advice: Advice, battles: int) -> Row:
        from vgc_rl.coach.match_plan import answers, shares_by
        from vgc_rl.coach.preview_game import foes_habits, preview_game, solve_preview

        config, dex, teams = self.context.config, self.context.dex, (self.adviser.mine, self.theirs)
        spec = BattleSpec(config.base_format, teams, config.seed, config.open_team_sheets >= 0.5)
        judge = find_judge(config, dex, self.agent)
        lookahead = build_lookahead(judge.search, dex, self.context.showdown)
        game = preview_game(lookahead, spec, advice.estimates, self._habits)
        habits = self._habits or foes_habits(replace(lookahead, network=lookahead.people), spec)
        solved, first = solve_preview(game), next(iter(advice.finalists))
        mixes = Contest(self.fillings, solved.ours, solved.theirs)
        [played] = self.adviser.play([mixes], 2 * battles)
        return {
            "their_habits": self._as_expected(habits),
            "adaptive": {
                "win_chance": played.win_rate,
                "played": played.as_json(),
                "mix": [self._named(each) | {"share": s} for each, s in solved.ours.items()],
                "foe_leads": [
                    {"leads": [self._foes[i] for i in leads], "share": share}
                    for leads, share in shares_by(solved.theirs, lambda each: each.leads).items()
                ],
            },
            "after_game_1": [
                {
                    "their_leads": [self._foes[i] for i in leads],
                    "is_counter": is_counter,
                    "kept": kept.as_json(),
                    "change": change and self._named(change[0]) | change[1].as_json(),
                }
                for leads, is_counter, kept, change in answers(
                    self.adviser, game, self.fillings, first, habits, battles
                )
            ],
        }

    def _as_scouted(self, games: "Sequence[PastGame]") -> Row:
        def names(game: "PastGame") -> list[str]:
            species = self.context.dex.species
            return [species[game.members[number].species].name for number in game.entered]

        def rows(name_of: "Callable[[PastGame], str]") -> list[Row]:
            counts = Counter(map(name_of, games)).most_common(HABITS_SHOWN)
            return [{"name": name, "share": count / len(games)} for name, count in counts]

        return {
            "games": len(games),
            "leads": rows(lambda game: " + ".join(sorted(names(game)[:2]))),
            "fours": rows(lambda game: lineup_name(names(game))),
            "gimmicks": rows(lambda game: game.gimmick or "None"),
        }

    def _as_expected(self, habits: Mapping[Lineup, float]) -> Row:
        """Summarises the foe's predicted lineups, for when there are no past games.

        Any Pokémon that is brought and holds its Mega Stone is listed as a possible Mega.
        """
        from vgc_rl.coach.match_plan import shares_by

        def rows(name_of: Callable[[Lineup], str]) -> list[Row]:
            shares = itertools.islice(shares_by(habits, name_of).items(), HABITS_SHOWN)
            return [{"name": name, "share": share} for name, share in shares]

        dex, foes = self.context.dex, self._foes
        megas = {
            place: dex.species[mega].name
            for place, each in enumerate(unpack(self.theirs))
            if (mega := dex.items[each.item].megas.get(each.species))
        }

        def megas_in(lineup: Lineup) -> str:
            four = sorted((*lineup.leads, *lineup.back))
            names = [megas[place] for place in four if place in megas]
            if len(names) > 1:
                return f"{' or '.join(names)}, bringing each"
            return names[0] if names else "None"

        return {
            "games": 0,
            "leads": rows(lambda each: " + ".join(sorted(foes[i] for i in each.leads))),
            "fours": rows(lambda each: lineup_name([foes[i] for i in (*each.leads, *each.back)])),
            "gimmicks": rows(megas_in) if megas else [],
        }

    def _named(self, lineup: Lineup) -> Row:
        return {part: [self._names[i] for i in places] for part, places in lineup._asdict().items()}

    def _picture(self, advice: Advice) -> bytes:
        rates = {(leads, back): score.win_rate for (leads, back), score in advice.tried.items()}
        pairs = list(itertools.combinations(range(len(self._names)), 2))
        labels = [f"{self._names[one]} + {self._names[other]}" for one, other in pairs]
        least = min(score.battles for score in advice.tried.values())
        title = f"Wins by leads (rows) and back pair (columns). Battles in most cells: {least}"
        cells = [[rates.get((row, column)) for column in pairs] for row in pairs]
        return grid_png(labels, labels, cells, title, "advise")
