"""An OAuth issuer and `okf mcp --http`, both on loopback."""

import json
import subprocess
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

AUDIENCE = "https://memory.example/mcp"
OPENID = "/realm/.well-known/openid-configuration"


class Issuer:
    """Serves `pages`, which are JSON by path. Any other path is not found."""

    def __init__(self):
        self.pages = {}
        self.requests = []
        issuer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                issuer.requests.append(self.path)
                self.send_response(200 if self.path in issuer.pages else 404)
                self.end_headers()
                self.wfile.write(json.dumps(issuer.pages.get(self.path)).encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        self.url = f"http://127.0.0.1:{self.server.server_port}/realm"
        self.pages[OPENID] = {"issuer": self.url, "jwks_uri": f"{self.url}/keys"}
        self.rotate("first")

    def rotate(self, key_id, key=None, algorithm="ES256"):
        self.key = key or ec.generate_private_key(ec.SECP256R1())
        self.key_id = key_id
        self.algorithm = algorithm
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(self.key.public_key(), as_dict=True)
        self.pages["/realm/keys"] = {"keys": [{**public, "kid": key_id}]}

    def claims(self, sub="ann", **changes):
        claims = {"iss": self.url, "aud": AUDIENCE, "sub": sub, "exp": time.time() + 3600}
        claims = {**claims, "scope": "okf:read okf:write", **changes}
        return {name: value for name, value in claims.items() if value is not None}

    def token(self, sub="ann", **changes):
        claims = self.claims(sub, **changes)
        return jwt.encode(claims, self.key, self.algorithm, {"kid": self.key_id})

    @property
    def flags(self):
        return ["--issuer", self.url, "--audience", AUDIENCE]

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


class Response(NamedTuple):
    status: int
    headers: dict
    body: bytes


class Server:
    def __init__(self, process, url):
        self.process = process
        self.url = url
        self.address = urlsplit(url).netloc

    def send(self, body, token=None, headers=None, method="POST", path="/mcp"):
        usual = {"Content-Type": "application/json"}
        usual["Accept"] = "application/json, text/event-stream"
        if token:
            usual["Authorization"] = f"Bearer {token}"
        connection = HTTPConnection(self.address, timeout=600)
        try:
            connection.request(method, path, body, {**usual, **(headers or {})})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())
        finally:
            connection.close()

    def request(self, method, token=None, headers=None, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.send(json.dumps(message), token, headers)

    def status_for(self, token=None, **headers):
        return self.request("tools/list", token, headers).status

    def call(self, token, name, /, fails=False, **arguments):
        """A tool's structured result. With fails=None, it may be an error or not."""
        response = self.request("tools/call", token, name=name, arguments=arguments)
        result = json.loads(response.body)["result"]
        assert fails in (None, result["isError"]), result
        return result["structuredContent"]


@contextmanager
def serving(project, *flags, **options):
    process = project.spawn(
        "mcp", "--http", "127.0.0.1:0", *flags, stderr=subprocess.STDOUT, **options
    )
    try:
        said = ""
        while not (line := process.stdout.readline()).startswith("okf: serving "):
            assert line, said
            said += line
        threading.Thread(target=process.stdout.read, daemon=True).start()  # or its log would block
        yield Server(process, line.split()[-1])
    finally:
        process.kill()
        process.wait()
