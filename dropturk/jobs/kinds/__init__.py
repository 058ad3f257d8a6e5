"""The kinds of task. Each is a module that satisfies `Kind`."""

from dropturk.jobs.kinds import transcribe
from dropturk.jobs.kinds.protocol import Kind

KINDS: dict[str, Kind] = {"transcribe": transcribe}
