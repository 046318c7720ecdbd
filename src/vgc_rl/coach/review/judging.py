"""Converts the analysis of one decision into a review's `Judgement`."""

from collections.abc import Collection

from vgc_rl.agents.search.lookahead import Pair
from vgc_rl.battle.choices import Kind, Option, meaning_of
from vgc_rl.coach.analysis import Analysis
from vgc_rl.coach.review import findings
from vgc_rl.coach.review.findings import NOT_SHOWN, FoeOption, Judgement
from vgc_rl.replays.human.decisions import Decision
from vgc_rl.reporting.narration import describe_option


def fill_in(judged: Judgement, analysis: Analysis, named: Collection[Pair] = ()) -> None:
    judged.best, judged.reason = analysis.ratings[0].choice, analysis.reason
    judged.options = [
        findings.Option(
            rated.choice,
            rated.win_chance,
            rated.is_best,
            rated is analysis.played or rated.pair in named,
            list(rated.against),
        )
        for rated in analysis.ratings
    ]
    judged.foe_options = [FoeOption(*reply) for reply in analysis.replies]
    if played := analysis.played:
        judged.verdict, judged.loss, judged.margin = played.verdict, played.loss, played.margin


def faults_of(decision: Decision, played: Pair, best: Pair) -> list[str]:
    """Lists how `played` differs from `best`, in words that can be counted across games.

    A move that the log hides is never listed.
    """
    state, found = decision.state, []
    for slot, options in enumerate(decision.choices.slots):
        name, chosen, better = (
            state.mine.party[slot].base.name,
            options[played[slot]],
            options[best[slot]],
        )
        fitting = _fitting(decision, slot)
        if chosen.kind is Kind.SWITCH and decision.phase == "replacement":
            coming = state.mine.party[chosen.members[0]].base.name
            found += [f"{coming}: coming in after a knock-out"] * (chosen != better)
        elif chosen.kind is Kind.SWITCH:
            found += [f"{name}: switching out"] * (
                better.kind is not Kind.SWITCH and not fitting[1:]
            )
        elif {each.move for each in fitting} == {chosen.move} and chosen.move in state.dex.moves:
            move = state.dex.moves[chosen.move].name
            if chosen.move != better.move:
                found.append(f"{name}: {move}")
            elif all(each.target != better.target for each in fitting):
                found.append(f"{name}: the target of {move}")
    return found


def as_shown(decision: Decision, whose: str) -> str:
    """Describes the played choice, as far as the log shows it."""
    state, parts = decision.state, []
    for slot in range(2):
        fitting = _fitting(decision, slot)
        effects = {meaning_of(option, len(state.foe.standing()) < 2) for option in fitting}
        if len(effects) == 1:
            standing = [o for o in fitting if _aims_at_somebody(decision, o.target)] or fitting
            parts.append(describe_option(state, slot, standing[0], whose))
        elif decision.phase == "preview":
            parts.append(_partly_seen_back(decision, fitting))
        elif len({(option.move, option.members) for option in fitting}) == 1:
            parts.append(describe_option(state, slot, fitting[0]._replace(target=0), whose))
        else:
            parts.append(f"{state.mine.party[slot].base.name}: {NOT_SHOWN}")
    return "; ".join(filter(None, parts))


def _fitting(decision: Decision, slot: int) -> list[Option]:
    return [decision.choices.slots[slot][n] for n in dict.fromkeys(p[slot] for p in decision.fits)]


def _partly_seen_back(decision: Decision, fitting: list[Option]) -> str:
    seen = set.intersection(*(set(option.members) for option in fitting)) if fitting else set()
    names = [decision.state.mine.party[place].base.name for place in seen]
    return f"{names[0]} and one {NOT_SHOWN} behind" if names else f"the back two {NOT_SHOWN}"


def _aims_at_somebody(decision: Decision, target: int) -> bool:
    return target <= 0 or decision.state.foe.active[target - 1] in decision.state.foe.standing()
