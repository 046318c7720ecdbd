"""What an agent tends to do, counted from its replays."""

from collections import Counter
from dataclasses import dataclass, field

from vgc_rl.battle.choices import Kind, legal_choices
from vgc_rl.replays.shards import RecordedStep
from vgc_rl.showdown.dex import Dex


@dataclass
class Habits:
    battles: int = 0
    leads: Counter[str] = field(default_factory=Counter)
    lead_wins: Counter[str] = field(default_factory=Counter)
    taken: Counter[str] = field(default_factory=Counter)
    offered: Counter[str] = field(default_factory=Counter)
    """Opportunities by habit: slot-turns for `protect` and `switch`, battles for `gimmick`."""

    def add(self, dex: Dex, view: list[RecordedStep], won: bool) -> None:
        self.battles += 1
        could_use_gimmick = False
        for step in view:
            request = step["request"]
            if not (request and step["choice"] and step["label"]) or "forceSwitch" in request:
                continue
            choices = legal_choices(request)
            for options, index in zip(choices.slots, choices.find(step["choice"]), strict=True):
                chosen = options[index]
                if chosen.kind is Kind.LEADS:
                    party = request["side"]["pokemon"]
                    names = (
                        party[member]["details"].partition(",")[0] for member in chosen.members
                    )
                    pair = " + ".join(sorted(names))
                    self.leads[pair] += 1
                    self.lead_wins[pair] += won
                protects = [
                    o for o in options if o.move in dex.moves and dex.moves[o.move].protects
                ]
                switches = [o for o in options if o.kind is Kind.SWITCH]
                for habit, ways in (("protect", protects), ("switch", switches)):
                    self.offered[habit] += bool(ways)
                    self.taken[habit] += chosen in ways
                could_use_gimmick |= any(option.gimmick for option in options)
                self.taken["gimmick"] += chosen.gimmick
        self.offered["gimmick"] += could_use_gimmick
