"""As much of the Hugging Face Hub's HTTP interface as an upload and a download use."""

import base64
import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "hf_stand_in"
COMMIT = "c" * 40


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        repo, _, rest = self.path[1:].partition("/resolve/")
        if self.path == "/api/whoami-v2":
            self.reply(
                {"name": "someone", "auth": {"accessToken": self.server.token}}
                if self.is_known()
                else None,
                401,
            )
        else:
            self.reply(self.server.files.get((repo, rest.partition("/")[2])), 404)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        repo, _, action = (
            self.path.removeprefix("/api/models/").rpartition("/main")[0].rpartition("/")
        )
        if not self.is_known():
            self.reply(None, 401)
        elif self.path == "/api/repos/create":
            self.server.created.append(wish := json.loads(body))
            self.reply({"url": f"{self.server.url}/{wish['organization']}/{wish['name']}"})
        elif action == "preupload":
            how = {"uploadMode": "regular", "shouldIgnore": False}
            self.reply({"files": [{"path": f["path"], **how} for f in json.loads(body)["files"]]})
        elif action == "commit":
            for line in map(json.loads, body.splitlines()[1:]):
                self.server.files[repo, line["value"]["path"]] = base64.b64decode(
                    line["value"]["content"]
                )
            self.reply(
                {"commitUrl": f"{self.server.url}/{repo}/commit/{COMMIT}", "commitOid": COMMIT}
            )
        else:
            self.reply({} if self.path == "/api/validate-yaml" else None, 404)

    def is_known(self):
        return self.headers["Authorization"] == f"Bearer {TOKEN}"

    def reply(self, content, otherwise=500):
        data = content if isinstance(content, bytes) else json.dumps(content or {}).encode()
        self.send_response(otherwise if content is None else 200)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def hub_stand_in():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.created, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        server.token = {"role": "write"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
