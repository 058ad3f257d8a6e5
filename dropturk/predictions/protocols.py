"""The two ways of asking an endpoint what a crop says. Nothing here makes a request."""

import math
from base64 import b64encode
from statistics import fmean
from typing import Any, NamedTuple, Protocol

import msgspec

from dropturk.datasets.crops import data_url
from dropturk.predictions.links import link_to
from dropturk.predictions.models import UNSTATED_CONFIDENCE, Endpoint
from dropturk.registry.models import OutsideEngine


class Image(NamedTuple):
    """A crop's pixels. Without an id it is the sample that an endpoint is tried with."""

    crop_id: int | None
    data: bytes


class Request(NamedTuple):
    path: str
    body: dict[str, Any]


class Reply(NamedTuple):
    text: str
    confidence: float = UNSTATED_CONFIDENCE


class EndpointProtocol(Protocol):
    def authorization(self, key: str) -> str: ...

    def greeting(self, endpoint: Endpoint) -> Request | None:
        """What must be sent before the first question."""

    def question(self, endpoint: Endpoint, image: Image) -> Request: ...

    def reply(self, body: bytes) -> Reply:
        """Raises `msgspec.DecodeError` for a body of another shape."""


class Token(msgspec.Struct):
    logprob: float


class Logprobs(msgspec.Struct):
    content: list[Token] | None = None


class Message(msgspec.Struct):
    content: str | None = None


class Choice(msgspec.Struct):
    message: Message
    finish_reason: str | None = None
    logprobs: Logprobs | None = None


class Completion(msgspec.Struct):
    choices: list[Choice]


class ChatCompletions:
    """OpenAI's, which vLLM, Ollama, llama.cpp and most hosted models offer too."""

    def authorization(self, key: str) -> str:
        return f"Bearer {key}"

    def greeting(self, endpoint: Endpoint) -> None:
        return None

    def question(self, endpoint: Endpoint, image: Image) -> Request:
        content = [
            {"type": "text", "text": endpoint.prompt},
            {"type": "image_url", "image_url": {"url": data_url(image.data)}},
        ]
        asked = {"model": endpoint.served_name, "messages": [{"role": "user", "content": content}]}
        return Request("chat/completions", endpoint.options | asked)

    def reply(self, body: bytes) -> Reply:
        choice = next(iter(msgspec.json.decode(body, type=Completion).choices), None)
        if choice is None or choice.finish_reason in ("length", "content_filter"):
            return Reply("")
        text = choice.message.content or ""
        if tokens := choice.logprobs and choice.logprobs.content:
            return Reply(text, math.exp(min(0, sum(token.logprob for token in tokens))))
        return Reply(text)


class Value(msgspec.Struct):
    text: list[str] | str = []


class Region(msgspec.Struct):
    type: str = ""
    value: Value = msgspec.field(default_factory=Value)
    score: float | None = None


class TaskPrediction(msgspec.Struct):
    result: list[Region] = []
    score: float | None = None


class Predictions(msgspec.Struct):
    # Some backends give a list for each task, and some leave out a task in which they find nothing.
    results: list[TaskPrediction | list[TaskPrediction] | None]


class LabelStudioBackend:
    """It is asked as a project with Label Studio's own OCR template would ask it."""

    CONFIG = (
        '<View><Image name="image" value="$ocr"/>'
        '<Labels name="label" toName="image"><Label value="Text"/></Labels>'
        '<Rectangle name="bbox" toName="image"/><Polygon name="poly" toName="image"/>'
        '<TextArea name="transcription" toName="image" perRegion="true"/></View>'
    )
    # A backend keeps state by project, and Label Studio counts its own from 1.
    PROJECT = "0.0"

    def authorization(self, key: str) -> str:
        return f"Basic {b64encode(key.encode()).decode()}"

    def greeting(self, endpoint: Endpoint) -> Request:
        return Request("setup", {"project": self.PROJECT, "schema": self.CONFIG})

    def question(self, endpoint: Endpoint, image: Image) -> Request:
        link = link_to(endpoint, image.crop_id)
        task = {"id": image.crop_id or 0, "data": {"ocr": link, "image": link}}
        about = {"project": self.PROJECT, "label_config": self.CONFIG, "params": {"context": None}}
        return Request("predict", {"tasks": [task], **about})

    def reply(self, body: bytes) -> Reply:
        found = next(iter(msgspec.json.decode(body, type=Predictions).results), None)
        if not (prediction := next(iter(found), None) if isinstance(found, list) else found):
            return Reply("")
        regions = [region for region in prediction.result if region.type == "textarea"]
        texts = (region.value.text for region in regions)
        text = " ".join(each if isinstance(each, str) else " ".join(each[:1]) for each in texts)
        if prediction.score is not None:
            return Reply(text, prediction.score)
        scores = [region.score for region in regions if region.score is not None]
        return Reply(text, fmean(scores or [UNSTATED_CONFIDENCE]))


PROTOCOLS: dict[str, EndpointProtocol] = {
    OutsideEngine.OPENAI: ChatCompletions(),
    OutsideEngine.LABEL_STUDIO: LabelStudioBackend(),
}
