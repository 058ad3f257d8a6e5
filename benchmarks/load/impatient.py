"""Settings for a server under faults. Giving up on workers sooner is both quicker and harsher."""

from dropturk.config.settings import *  # noqa: F403

WORK_PATIENCE_SECONDS = 6
DIGEST_SECONDS = 2
