"""Sort crops with the flags alone. One that gets no flag is left for a job that types it."""

from dataclasses import replace

from dropturk.base.errors import Refused
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.kinds.rules import clean_detail, require_offered
from dropturk.jobs.kinds.transcribe import Transcribe
from dropturk.jobs.models import Template


class Classify(Transcribe):
    label = "Classify"
    summary = "Sort crops with the flags alone, one key each."
    settings = ("shows_context",)
    gives_text = False

    def suggests(self, template: Template) -> bool:
        return False

    def clean(self, template: Template, reply: Reply) -> Reply:
        if reply.text:
            raise Refused("This job takes flags, not text.")
        if not reply.flag:
            return replace(reply, detail=None)
        require_offered(template, reply.flag)
        return replace(reply, detail=clean_detail(reply.flag, reply.detail))
