"""Receivers on loopback: one for webhooks, and one for mail."""

import email
import email.policy
import json
import socketserver
import threading
from http.server import BaseHTTPRequestHandler

import pytest


class Webhook(BaseHTTPRequestHandler):
    """Refuses a path with `refuse` in it, and never answers one with `hang`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "hang" in self.path:
            self.server.closing.wait()
            return
        is_refused = "refuse" in self.path
        self.server.received += [] if is_refused else [body]
        self.send_response(500 if is_refused else 200)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *args):
        pass


class Mail(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                message = email.message_from_bytes(text, policy=email.policy.default)
                self.server.received.append(message)
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


def serve(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.received, server.closing = [], threading.Event()
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def webhook(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield from serve(Webhook)


@pytest.fixture
def mailbox():
    yield from serve(Mail)
