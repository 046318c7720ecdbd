"""Measures `teams improve` on teams and opponents that it has not seen.

python tests/improve_check.py gains FIELD JUDGING_TEAMS MINUTES [COUNT [FIRST]]
python tests/improve_check.py flaws FIELD JUDGING_TEAMS MINUTES [COUNT [FIRST]]

The teams to improve are drawn from JUDGING_TEAMS, against which `gains` then plays them. A team
that was proposed but not confirmed gains 0, since the user keeps the old one.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from support import REG_MB, VGC_RL

from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.files import load_teams
from vgc_rl.teams.packed import pack, unpack

BATTLES = 3000
JUDGES = "pretrained", "people", "fuzzy_heuristic"
USELESS = "snore"
"""Nearly every Pokémon learns it, and it fails unless its user is asleep."""


def as_json(*arguments):
    return json.loads(subprocess.check_output([*VGC_RL, *map(str, arguments), "--json"]))


def improved(folder, team, field, minutes):
    (folder / "old.txt").write_text(pack(team), "utf-8")
    options = "--field", field, "--minutes", minutes, "--out", folder / "new.txt"
    found = as_json("teams", "improve", folder / "old.txt", *options)
    print(*(f"  {100 * row['gain']:+.1f} {row['text']}" for row in found["changes"]), sep="\n")
    return found


def gains(folder, showdown, teams, field, judging, minutes):
    rows, covered = [], 0
    for _, team in teams:
        found = improved(folder, team, field, minutes)
        if not found["confirmation"]:
            rows.append([0.0] * len(JUDGES))
            print("Nothing was proposed.")
            continue
        (folder / "new.txt").write_text(found["proposed"], "utf-8")
        pair = folder / "new.txt", folder / "old.txt", "--field", judging, "-n", BATTLES
        measured = [as_json("compare", *pair, "--agent", agent)["difference"] for agent in JUDGES]
        low, high = found["confirmation"]["ci95"]
        rows.append([gain * found["improved"] for gain in measured])
        covered += low <= measured[0] <= high
        print(f"Reported {low:+.1%} to {high:+.1%}; measured {percentages(measured)}.")
    print(f"Mean gains: {percentages(map(fmean, zip(*rows, strict=True)))}.")
    print(f"{covered} of {len(rows)} intervals covered the measured gain.")


def percentages(shares):
    return ", ".join(f"{share:+.1%}" for share in shares)


def with_flaw(dex, member, part, rng):
    if part == "item":
        return member._replace(item="")
    if part == "nature":  # It lowers what was raised, and raises what was lowered.
        wanted = dex.natures[member.nature][::-1]
        return member._replace(nature=next(n for n, s in dex.natures.items() if s == wanted))
    old = rng.choice(member.moves)
    return member._replace(moves=tuple(USELESS if m == old else m for m in member.moves))


def flaws(folder, showdown, teams, field, judging, minutes):
    dex, verdicts = load_dex(showdown, REG_MB), []
    for number, team in teams:
        rng, part = random.Random(number), ("moves", "nature", "item")[number % 3]
        place = rng.randrange(len(team))
        team[place] = flawed = with_flaw(dex, team[place], part, rng)
        improved(folder, team, field, minutes)
        after = unpack(load_teams(showdown, REG_MB, folder / "new.txt")[0].packed)[place]
        remains = {"moves": USELESS in after.moves, "nature": after.nature == flawed.nature}
        is_repaired = not remains.get(part, not after.item)
        is_replaced = after.species != flawed.species
        verdicts.append("replaced" if is_replaced else "repaired" if is_repaired else "missed")
        print(f"The {part} of {flawed.species}: {verdicts[-1]}.")
    print({verdict: verdicts.count(verdict) for verdict in verdicts})


def main(check, field, judging, minutes, count=8, first=0):
    with Showdown() as showdown, tempfile.TemporaryDirectory() as folder:
        teams = [unpack(team.packed) for team in load_teams(showdown, REG_MB, Path(judging))]
        random.Random(check).shuffle(teams)
        drawn = [*enumerate(teams)][int(first) : int(first) + int(count)]
        {"gains": gains, "flaws": flaws}[check](
            Path(folder), showdown, drawn, field, judging, minutes
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
