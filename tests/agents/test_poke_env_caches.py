"""The caches change nothing that poke-env plays."""

import json
import subprocess
import sys

from support import ROOT

PLAY_POKE_ENV = """
import json, sys
from support import REG_MB, matches
from vgc_rl.agents import poke_env_caches
from vgc_rl.agents.roster import Link
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.showdown.process import Showdown
if sys.argv[1] == "stock":
    poke_env_caches.install = lambda: None
names = ("simple_heuristic_mega", "max_base_power")
with Showdown() as showdown:
    job = PlayJob(matches(json.load(sys.stdin), names, 24), {n: n for n in names}, 24, 30)
    print([(o.error, o.answers) for o in job.run(showdown, Link()).outcomes])
"""


def test_poke_env_plays_the_same_with_its_caches(teams):
    stock, cached = (
        subprocess.check_output(
            [sys.executable, "-c", PLAY_POKE_ENV, mode],
            input=json.dumps(teams).encode(),
            cwd=ROOT / "tests",
        )
        for mode in ("stock", "cached")
    )
    assert stock == cached and b"move 1" in stock and b"Traceback" not in stock
