"""Makes `pretrained` in the current folder: a clone, then PPO, then rounds of search."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from vgc_rl.policy.export import PEOPLE_FOLDER

SETTINGS = Path(__file__).with_name("pretrain.ppoconfig")
CLONING_BATTLES = 36_000
PPO_DECISIONS = 20_000_000
SEARCH_ROUNDS = 3
BATTLES_A_ROUND = 8_000
STUDENT = Path("student.pt")


def pretrain(teacher: str, teams: Path, scale: float, overrides: list[str]) -> None:
    settings = [f"teams={teams}", f"opponent={PEOPLE_FOLDER}", *overrides]

    def vgc_rl(command: str, *arguments: object) -> None:
        words = [*command.split(), *map(str, arguments), "--config", str(SETTINGS)]
        print("vgc-rl", *words, flush=True)
        words += [word for setting in settings for word in ("--set", setting)]
        subprocess.run([sys.executable, "-m", "vgc_rl", *words], check=True)

    def scaled(count: int) -> int:
        return max(1, round(count * scale))

    vgc_rl(f"replay-gen -n {scaled(CLONING_BATTLES)} --teacher", teacher)
    vgc_rl("seed-pool --set clone_epochs=3")
    vgc_rl(f"train --set max_decisions={scaled(PPO_DECISIONS)}")
    shutil.copy(Path("checkpoints", "ppo_checkpoint.pt"), STUDENT)

    apart = "--set replay_dir=search/replays --set pool_dir=search/pool"
    for _ in range(SEARCH_ROUNDS):
        labels = f"--teacher search:{STUDENT} -n {scaled(BATTLES_A_ROUND)} --set search_outcomes=12"
        vgc_rl(f"replay-gen {labels} {apart}")
        vgc_rl(f"seed-pool --from {STUDENT} --set clone_epochs=1 {apart}")
        shutil.copy(Path("search", "pool", "seed_search-student.pt"), STUDENT)
    vgc_rl(f"export {STUDENT} --out export -n 0")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", help="The agent to clone first.")
    parser.add_argument("teams", type=Path, help="The training teams.")
    parser.add_argument("--scale", type=float, default=1, help="Multiplies each stage's length.")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    given = parser.parse_args()
    pretrain(given.teacher, given.teams, given.scale, given.set)
