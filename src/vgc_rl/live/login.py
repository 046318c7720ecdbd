"""Gets a login assertion for an unregistered name from Showdown's login server."""

from urllib.parse import urlencode
from urllib.request import Request, urlopen

from vgc_rl.config import to_id
from vgc_rl.errors import UserError

SECONDS = 10
MAX_BYTES = 16 * 1024


def guest_assertion(login_url: str, username: str, challenge: str) -> str:
    form = {"act": "getassertion", "userid": to_id(username), "challstr": challenge}
    # Sites that block scripts often reject urllib's default User-Agent.
    request = Request(login_url, urlencode(form).encode(), {"User-Agent": "vgc-rl play"})
    with urlopen(request, timeout=SECONDS) as reply:
        assertion: str = reply.read(MAX_BYTES).decode("utf-8", "replace").strip()
    if assertion == ";":
        raise UserError(f"The name {username} is registered. Give its password, or take another.")
    if assertion.startswith(";") or not assertion or not assertion.isprintable():
        raise UserError(f"The login server refused {username}: {assertion.lstrip(';')!r:.200}")
    return assertion
