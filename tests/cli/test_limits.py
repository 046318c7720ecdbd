"""Input that is too large, and text that a terminal would obey."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import DATA, vgc_rl

TEAM = DATA / "pastes" / "clean.txt"
MEMORY, CPU_SECONDS = 768 * 2**20, 20

# One process runs every case, under the caps. Its workers and Showdown inherit only that on time.
CAPPED = f"""
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS}, {CPU_SECONDS}))
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY}, resource.RLIM_INFINITY))
from vgc_rl.cli.main import main
for arguments in json.loads(sys.argv[1]):
    with contextlib.redirect_stderr(io.StringIO()) as messages:
        try:
            main(arguments)
        except SystemExit as end:
            print(json.dumps([end.code, messages.getvalue()]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")
def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_time(workspace):
    blank = gzip.compress(b"\n" * 2**24) * 64
    Path("blank.gz").write_bytes(blank)
    Path("one-line.gz").write_bytes(gzip.compress(b'{"log": "|"}\n') + blank)
    Path("list.json").write_bytes(b"[" + b"{}," * 5_000_000 + b'{"log": "|"}]')
    Path("object.json").write_bytes(b'{"data": [' + b"{}," * 5_000_000 + b"{}]}")
    Path("lines.txt").write_bytes(b"a\n" * 8_000_000)
    cases = {
        f"compare a b -n {10**12}": "1<=x<=1000000",
        f"advise a b -n {10**12}": "1<=x<=1000000",
        f"replays fetch x --site http://127.0.0.1:9 -n {10**30}": "1<=x<=100000",
        "review blank.gz": "over the limit of 16 MiB",
        "review one-line.gz": "over the limit of 16 MiB",
        "replays import blank.gz list.json --set num_envs=1": "1,000,000 JSON values",
        "teams check list.json": "2,000,000 JSON values",
        "teams check lines.txt": "lines",
        "teams check blank.gz": "over the limit of 16,384 KiB",
        "teams generate --realistic --set usage=object.json": "5,000,000 JSON values",
    }
    command = [sys.executable, "-c", CAPPED, json.dumps([line.split() for line in cases])]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=200)
    assert result.returncode == 0, result.stderr
    for line, message in zip(result.stdout.splitlines(), cases.values(), strict=True):
        status, printed = json.loads(line)
        assert status == 2 and message in printed, printed


def test_escape_codes_in_names_reach_the_terminal_as_text(workspace):
    name, paste = "\x1b]0;Hi\x07\x9b2J", TEAM.read_text("utf-8")
    other = (DATA / "pastes" / "formes-clean.txt").read_text("utf-8")
    Path("foes.txt").write_text(f"=== {name} ===\n{paste}\n=== b ===\n{other}", "utf-8")
    Path("bad.txt").write_text(paste.replace("Milotic", f"Milo{name}"), "utf-8")
    advice = vgc_rl("advise", TEAM, "foes.txt", "-n", 2, "--agent", "random", "--set", "num_envs=1")
    for text in advice.stdout, vgc_rl("teams", "check", "bad.txt", status=2).stderr:
        assert r"\x1b]0;Hi\x07\x9b2J" in text and "\x1b" not in text
