"""The real server with its logins on, and a stand-in for the login server."""

import asyncio
import contextlib
import json
import os
import socket
import subprocess
import time
from urllib.parse import parse_qs

import pytest
from live_support import login_server, new_name, player, together

from vgc_rl.errors import UserError
from vgc_rl.live.connection import Account
from vgc_rl.showdown.install import ensure_installed, find_node
from vgc_rl.showdown.package import PINNED

GUEST, MEMBER = 1, 2


def node(script, *arguments):
    command = [find_node(), "-e", f"const c = require('crypto'); {script}", "--", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.strip()


@contextlib.contextmanager
def server_with_logins(folder):
    """Its port, and a function that signs as its login server would."""
    pem = "{type: 'pkcs1', format: 'pem'}"
    shape = f"{{modulusLength: 2048, publicKeyEncoding: {pem}, privateKeyEncoding: {pem}}}"
    keys = json.loads(node(f"console.log(JSON.stringify(c.generateKeyPairSync('rsa', {shape})))"))
    settings = json.dumps(str(PINNED.folder / "dist" / "config" / "config-example.js"))
    script = folder / "key.cjs"
    script.write_text(
        f"require({settings}).loginserverpublickey = {json.dumps(keys['publicKey'])};", "utf-8"
    )

    def sign(text):
        code = "console.log(c.sign('RSA-SHA1', process.argv[1], process.argv[2]).toString('hex'))"
        return node(code, text, keys["privateKey"])

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        find_node(),
        "-r",
        script,
        ensure_installed() / "pokemon-showdown",
        "start",
        str(port),
    ]
    environment = os.environ | {"VGC_RL_EXIT_WITH_STDIN": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, **pipes) as server:
        assert b"is ready" in server.stdout.readline()
        yield port, sign
        server.kill()


@pytest.fixture(scope="module")
def join(tmp_path_factory, dex, teams):
    """Makes a player there. With a password it is registered."""
    with server_with_logins(tmp_path_factory.mktemp("logins")) as (port, sign):

        def vouch(body):
            form = {key: value for key, [value] in parse_qs(body).items()}
            name, kind = (form["name"], MEMBER) if "pass" in form else (form["userid"], GUEST)
            challenge = form["challstr"].replace("%7C", "|").partition("|")[2]
            claim = f"{challenge},{name},{kind},{time.time():.0f},localhost"
            assertion = ";" if name == "registered" else f"{claim};{sign(claim)}"
            reply = f"]{json.dumps({'assertion': assertion})}" if kind == MEMBER else assertion
            return reply.encode()

        def make(name, password=None, **options):
            live = player(port, dex, teams[0], **options)
            live.account = Account(live.account.url, name, password, url)
            return live

        with login_server(vouch) as (url, _):
            yield make


def test_a_name_with_no_password_is_vouched_for_by_the_login_server(join):
    live, logins = join(new_name(), n=0), []
    live.on_login = lambda: logins.append(True)
    asyncio.run(together(live))
    assert logins
    with pytest.raises(UserError, match=r"is registered. Give its password"):
        asyncio.run(together(join("Registered")))


def test_a_challenge_with_other_rules_is_told_why_not(join, dex, monkeypatch):
    host = join(name := new_name(), "secret")
    guest = join(new_name(), "secret", challenge=name, format=f"{dex.format}@@@Inverse Mod")
    heard, read = [], guest._read
    monkeypatch.setattr(guest, "_read", lambda message: (heard.append(message), read(message)))
    with pytest.raises(UserError, match="rejected the challenge"):
        asyncio.run(together(host, guest))
    assert any(f"play only {dex.format}" in message for message in heard)
