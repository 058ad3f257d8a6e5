"""A stand-in on loopback for the system that a webhook goes to."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler

from standardwebhooks import Webhook as Verifier

from dropturk.webhooks import tasks
from tests.loopback import LoopbackServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, dict(self.headers), body))
        if self.path == "/slow":
            self.server.is_closing.wait()
        status, headers = self.server.answer
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()

    def log_message(self, *_):
        pass


class Receiver(LoopbackServer):
    def __init__(self):
        super().__init__(Handler)
        self.origin, self.answer = self.url, (204, {})

    def hears(self, webhook):
        """Run the scheduled task, and check what it sends with the specification's own library."""
        self.requests.clear()
        tasks.deliver()
        events = [Verifier(webhook.secret).verify(body, sent) for _, sent, body in self.requests]
        assert all(set(event) == {"type", "timestamp", "data"} for event in events)
        return [(event["type"], event["data"]) for event in events]
