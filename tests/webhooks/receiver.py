"""A stand-in on loopback for the system that a webhook goes to."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook as Verifier

from dropturk.webhooks import tasks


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


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.answer, self.is_closing = [], (204, {}), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_closing.set()
        self.shutdown()
        self.server_close()

    def hears(self, webhook):
        """Run the scheduled task, and check what it sends with the specification's own library."""
        self.requests.clear()
        tasks.deliver()
        events = [Verifier(webhook.secret).verify(body, sent) for _, sent, body in self.requests]
        assert all(set(event) == {"type", "timestamp", "data"} for event in events)
        return [(event["type"], event["data"]) for event in events]
