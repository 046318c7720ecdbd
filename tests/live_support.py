"""Live players, and a relay that can meddle with what passes between them and a real server."""

import asyncio
import contextlib
import http.server
import itertools
import secrets
import threading

from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from vgc_rl.agents.roster import build_agent
from vgc_rl.live.connection import Account, websocket_url
from vgc_rl.live.entries import Entry, Sheets
from vgc_rl.live.matchmaker import Seeking
from vgc_rl.live.player import LivePlayer
from vgc_rl.stopwatch import Stopwatch


def new_name():
    return f"t{secrets.token_hex(5)}"


def player(port, dex, team, name=None, agent="fuzzy_heuristic", sheets="accept", n=1, **seeking):
    """Its finished battles gather in `rooms`."""
    agent = build_agent(agent, dex, Stopwatch()) if isinstance(agent, str) else agent
    entries = (Entry(agent, team, Sheets(sheets), seed) for seed in itertools.count())
    account = Account(websocket_url(f"127.0.0.1:{port}"), name or new_name())
    seeking = Seeking(**{"format": dex.format, "patience": 40} | seeking)
    rooms = []
    live = LivePlayer(account, seeking, dex, entries, rooms.append, n, concurrent=3)
    live.rooms = rooms
    return live


async def together(*players):
    async with asyncio.timeout(90):
        await asyncio.gather(*(each.play() for each in players))


def assert_clean(*players, battles=1):
    for each in players:
        assert [(r.ended, r.invalid_choices, r.errors) for r in each.rooms] == [
            (True, 0, 0)
        ] * battles


@contextlib.asynccontextmanager
async def relay(port, meddle):
    """`meddle(message, client)` sees each of the client's messages; True keeps it back."""

    async def carry(client):
        async def downwards():
            with contextlib.suppress(ConnectionClosed):
                async for message in server:
                    await client.send(message)

        async with connect(websocket_url(f"127.0.0.1:{port}"), proxy=None) as server:
            task = asyncio.create_task(downwards())
            with contextlib.suppress(ConnectionClosed):
                async for message in client:
                    if not await meddle(message, client):
                        await server.send(message)
            task.cancel()

    async with serve(carry, "127.0.0.1", 0) as listening:
        yield listening.sockets[0].getsockname()[1]


def pair(port, dex, teams, challenger_port=None, ours=None, theirs=None, **both):
    host = player(port, dex, teams[1], **both | (theirs or {}))
    challenge = {"challenge": host.account.username} | both | (ours or {})
    return host, player(challenger_port or port, dex, teams[0], **challenge)


def through_relay(port, dex, teams, meddle, **options):
    async def play():
        async with relay(port, meddle) as relayed:
            players = pair(port, dex, teams, relayed, **options)
            await together(*players)
        return players

    return asyncio.run(play())


@contextlib.contextmanager
def login_server(reply):
    bodies = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            # As the public site's firewall is likely to do.
            self.send_response(403 if "urllib" in self.headers["User-Agent"] else 200)
            self.end_headers()
            self.wfile.write(reply(bodies[-1]) if callable(reply) else reply)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", bodies
        server.shutdown()
