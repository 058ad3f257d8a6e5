"""What the fakes share: a loopback HTTP server, and ways for it to go wrong."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Fault(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


class Fake:
    """A subclass has `clear()`, `answer(method, path, headers, body)` and `THROTTLED`."""

    def __enter__(self):
        self.reset()
        self.lock = threading.RLock()
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.http.fake = self
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.http.shutdown()
        self.http.server_close()

    def reset(self):
        # "throttled", "dead", or "flaky": each new request takes effect, and its reply is lost.
        self.trouble = None
        self.requests = []
        self.clear()

    def respond(self, method, path, headers, body):
        request = (method, path, headers.get("X-Amz-Target"), body)
        is_new = request not in self.requests
        self.requests.append(request)
        if self.trouble == "dead":
            return None
        try:
            if self.trouble == "throttled":
                raise self.THROTTLED
            reply = self.answer(method, path, headers, body)
        except Fault as fault:
            reply = fault.status, fault.body
        return None if self.trouble == "flaky" and is_new else reply


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.server.fake.lock:
            reply = self.server.fake.respond(self.command, self.path, self.headers, body)
        if reply:
            status, content = reply
            is_page = isinstance(content, str)
            data = (content if is_page else json.dumps(content)).encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PATCH = serve  # noqa: N815

    def log_message(self, *_):
        pass
