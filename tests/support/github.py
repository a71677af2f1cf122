"""A stand-in for GitHub's OAuth server and API, on loopback, at an Enterprise Server's paths."""

import json
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

CLIENT_ID = "a-client-id"
CLIENT_SECRET = "a-client-secret"


class GitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.codes = {}
        self.tokens = {}
        self.sign_in("octo", {"octo@example.com": True})

    def sign_in(self, login, addresses, number=1, consents=True):
        """Sets who is at the browser. `addresses` says of each whether it is verified."""
        self.consents = consents
        self.person = {
            "user": {"id": number, "login": login, "name": None, "email": None},
            "user/emails": [
                {"email": address, "verified": is_verified, "primary": position == 0}
                for position, (address, is_verified) in enumerate(addresses.items())
            ],
        }

    def environment(self):
        return {
            "MEMBOARD_GITHUB_URL": self.url,
            "MEMBOARD_GITHUB_CLIENT_ID": CLIENT_ID,
            "MEMBOARD_GITHUB_CLIENT_SECRET": CLIENT_SECRET,
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/login/oauth/authorize":
            return self._authorize(dict(parse_qsl(address.query)))
        person = self.server.tokens.get(self.headers.get("Authorization", "").rpartition(" ")[2])
        if person is None:
            return self._answer(401, {"message": "Bad credentials"})
        return self._answer(200, person[address.path.removeprefix("/api/v3/")])

    def _authorize(self, query):
        if query.get("client_id") != CLIENT_ID:
            return self._answer(404, {"message": "Not Found"})
        reply = {"error": "access_denied"}
        if self.server.consents:
            reply = {"code": secrets.token_hex()}
            self.server.codes[reply["code"]] = self.server.person
        back = f"{query['redirect_uri']}?{urlencode({**reply, 'state': query['state']})}"
        return self._answer(302, {}, Location=back)

    def do_POST(self):
        """GitHub reports a failed exchange with the status 200."""
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if (form.get("client_id"), form.get("client_secret")) != (CLIENT_ID, CLIENT_SECRET):
            return self._answer(200, {"error": "incorrect_client_credentials"})
        if form.get("code") not in self.server.codes:
            return self._answer(200, {"error": "bad_verification_code"})
        token = secrets.token_hex()
        self.server.tokens[token] = self.server.codes.pop(form["code"])
        return self._answer(200, {"access_token": token, "token_type": "bearer"})

    def _answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def stand_in():
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
