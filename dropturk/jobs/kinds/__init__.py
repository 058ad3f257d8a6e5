"""The kinds of task. Each is a subclass of `Kind` and a template in `workbench/kinds/`."""

from dropturk.jobs.kinds.classify import Classify
from dropturk.jobs.kinds.fields import Fields
from dropturk.jobs.kinds.page import WholePage
from dropturk.jobs.kinds.protocol import Kind
from dropturk.jobs.kinds.transcribe import Transcribe
from dropturk.jobs.kinds.verify import Verify

KINDS: dict[str, Kind] = {
    "transcribe": Transcribe(),
    "verify": Verify(),
    "classify": Classify(),
    "page": WholePage(),
    "fields": Fields(),
}
