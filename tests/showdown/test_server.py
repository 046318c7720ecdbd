"""The launcher starts a Showdown server that stays on this machine and stops cleanly."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import pytest
from websockets.sync.client import connect

from vgc_rl.showdown.install import ensure_installed

HOST = "127.0.0.1"
TIMEOUT = 60

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# Preloaded into Node: records and blocks each way out. A subprocess counts as one, because the
# guard cannot see what it does.
GUARD = """
const dns = require("node:dns");
const { ChildProcess } = require("node:child_process");

function block(owner, name, allowed = () => false) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (allowed(...args)) return original.apply(this, args);
    const attempt = `${name} ${require("node:util").inspect(args, { breakLength: Infinity })}`;
    require("node:fs").appendFileSync(process.env.GUARD_LOG, `${attempt.slice(0, 200)}\\n`);
    throw new Error(`Blocked: ${name}`);
  };
}

// What is not loaded by then would stall the first client.
const { log } = console;
console.log = (line) => {
  const isEarly = /is ready/.test(line) && !global.Rooms.global.formatList;
  log(isEarly ? "Showdown has not loaded its formats." : line);
};

block(require("node:net").Socket.prototype, "connect");
block(require("node:dgram").Socket.prototype, "send");
block(ChildProcess.prototype, "spawn");
for (const name of ["execSync", "execFileSync", "spawnSync"]) {
  block(require("node:child_process"), name);
}
for (const api of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
  for (const name of Object.getOwnPropertyNames(api)) {
    // listen() passes its address through lookup(), which sends no query for a literal.
    const allowed = (host) => name === "lookup" && host === "127.0.0.1";
    if (/^(lookup|resolve|reverse)/.test(name)) block(api, name, allowed);
  }
}
"""


@pytest.fixture(scope="module")
def launcher():
    return ensure_installed() / "pokemon-showdown"


def guarded(folder):
    """An environment that preloads the guard, which logs to `attempts.log` in the folder."""
    guard, log = folder / "guard.cjs", folder / "attempts.log"
    guard.write_text(GUARD)
    log.touch()
    options = f"--require {json.dumps(str(guard), ensure_ascii=False)}"
    return {**os.environ, "NODE_OPTIONS": options, "GUARD_LOG": str(log)}


def attempts(folder):
    return (folder / "attempts.log").read_text().splitlines()


def run_node(folder, *args):
    command = ["node", *map(str, args)]
    return subprocess.run(
        command, env=guarded(folder), capture_output=True, text=True, timeout=TIMEOUT, check=False
    )


def assert_fails_with(result, message):
    assert result.returncode != 0
    (line,) = (result.stdout + result.stderr).splitlines()
    assert message in line


@contextmanager
def serving(launcher, folder, *flags, exit_with_stdin=True):
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    url = f"ws://{HOST}:{port}/showdown/websocket"
    with subprocess.Popen(
        ["node", launcher, "start", *flags, str(port)],
        env={**guarded(folder), "VGC_RL_EXIT_WITH_STDIN": str(int(exit_with_stdin))},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        watchdog = threading.Timer(TIMEOUT, process.kill)  # Ends the read if the server hangs.
        watchdog.start()
        try:
            assert process.stdout.readline() == f"Showdown is ready at {url}\n"
            watchdog.cancel()
            yield SimpleNamespace(process=process, port=port, url=url, folder=folder)
        finally:
            watchdog.cancel()
            process.kill()


@pytest.fixture(scope="module")
def server(launcher, tmp_path_factory):
    with serving(launcher, tmp_path_factory.mktemp("server"), "--no-security") as running:
        yield running


def family(server):
    root = psutil.Process(server.process.pid)
    return [root, *root.children(recursive=True)]


def read_until(client, *prefixes):
    while True:
        for line in client.recv(TIMEOUT).splitlines():
            if line.startswith(prefixes):
                return line


def log_in(server, name):
    """Asks for a name as poke-env does, with no password, and returns the answer."""
    with connect(server.url, proxy=None) as client:
        read_until(client, "|challstr|")
        client.send(f"|/trn {name},0,")
        return read_until(client, f"|updateuser| {name}|", "|nametaken|")


def assert_stops(server, stop):
    processes = family(server)
    stop()
    assert server.process.wait(TIMEOUT) == 0
    assert [process for process in processes if process.is_running()] == []


def test_listens_on_loopback_only(server):
    sockets = [each for process in family(server) for each in process.net_connections()]
    listening = [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [(HOST, server.port)]


def test_logs_in_without_password(server):
    assert log_in(server, "Any Name").startswith("|updateuser| Any Name|1|")


def test_does_not_throttle(server):
    with connect(server.url, proxy=None) as client:
        for _ in range(30):
            client.send("|/query rooms")
        for _ in range(30):
            answer = read_until(client, "|queryresponse|", "|raw|")  # The latter is the warning.
            assert answer.startswith("|queryresponse|")


def test_attempts_no_connection_lookup_or_subprocess(server):
    log_in(server, "Quiet")  # A stock server looks up each client that connects.
    assert attempts(server.folder) == []


@pytest.mark.parametrize(
    ("script", "blocked"),
    [
        ("fetch('http://127.0.0.1:PORT')", "connect"),
        ("require('https').get('https://127.0.0.1:PORT')", "connect"),
        ("require('dns').lookup('localhost', () => {})", "lookup"),
        ("require('child_process').exec('exit')", "spawn"),
    ],
)
def test_guard_catches_attempts(tmp_path, script, blocked):
    with socket.create_server((HOST, 0)) as target:
        run_node(tmp_path, "-e", script.replace("PORT", str(target.getsockname()[1])))
    assert attempts(tmp_path)[0].startswith(blocked)


def test_taken_port(launcher, tmp_path):
    with socket.create_server((HOST, 0)) as taken:
        port = taken.getsockname()[1]
        result = run_node(tmp_path, launcher, "start", port)
    assert_fails_with(result, f"Port {port} is already in use")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], 'Expected the command "start"'),
        (["start", "--no-securty"], 'Unknown option "--no-securty"'),
        (["start", "--no-security=false"], 'Unknown option "--no-security=false"'),
        (["start", "http"], "from 1 to 65535"),
        (["start", "65536"], "from 1 to 65535"),
        (["start", "8000", "8001"], 'Unexpected argument "8001"'),
    ],
)
def test_bad_argument(launcher, tmp_path, args, message):
    assert_fails_with(run_node(tmp_path, launcher, *args), message)


def test_missing_install(launcher, tmp_path):
    copy = shutil.copy(launcher, tmp_path)
    assert_fails_with(run_node(tmp_path, copy, "start"), 'run "npm install"')


def test_stops_when_stdin_closes(launcher, tmp_path):
    with serving(launcher, tmp_path, "--no-security") as server:
        assert_stops(server, server.process.stdin.close)


@posix_only
def test_stops_on_ctrl_c(launcher, tmp_path):
    with serving(launcher, tmp_path, "--no-security") as server:
        assert_stops(server, lambda: server.process.send_signal(signal.SIGINT))


@posix_only
def test_plain_start_wants_a_password_outlives_stdin_and_stops_on_sigterm(launcher, tmp_path):
    with serving(launcher, tmp_path, exit_with_stdin=False) as server:
        server.process.stdin.close()
        assert log_in(server, "Stranger").startswith("|nametaken|")
        assert_stops(server, server.process.terminate)
