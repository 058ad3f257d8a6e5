"""A model on loopback that speaks both protocols, and reads the pictures that it was taught."""

import json
from base64 import b64decode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import httpx

from dropturk.predictions.links import SAMPLE_TEXT, sample_image
from tests.factories import picture
from tests.loopback import LoopbackServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], asked))
        try:
            status, headers, body = self.server.troubles.pop(0)
        except IndexError:
            status, headers, body = self.answer(asked)
        if status == "hang":
            self.server.is_closing.wait()
            return
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def answer(self, asked):
        if self.path == "/setup":
            return 200, {}, {"model_version": "1"}
        if self.path == "/predict":
            image = httpx.get(asked["tasks"][0]["data"]["ocr"]).content
        else:
            image = b64decode(asked["messages"][0]["content"][1]["image_url"]["url"].split(",")[1])
        if (text := self.server.readings.get(image)) is None:
            return 400, {}, {"error": {"message": "The image is too small."}}
        if self.path == "/predict":
            region = {"type": "textarea", "value": {"text": [text]}}
            return 200, {}, {"results": [{"result": [region], "score": 0.75}]}
        return 200, {}, {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}

    def log_message(self, *_):
        pass


class StandIn(LoopbackServer):
    """`troubles` holds the status, headers and body of the next answers, in place of true ones."""

    def __init__(self):
        super().__init__(Handler)
        self.readings = {sample_image(): SAMPLE_TEXT}
        self.troubles = []

    def teach(self, readings):
        """By the text that each picture shows, what it is to read there."""
        self.readings |= {picture(shown): read for shown, read in readings.items()}
