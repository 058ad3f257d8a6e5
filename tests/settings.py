import atexit
import os
import shutil
import tempfile

os.environ["DROPTURK_HOME"] = tempfile.mkdtemp(prefix="dropturk-test-")
atexit.register(shutil.rmtree, os.environ["DROPTURK_HOME"], ignore_errors=True)

from dropturk.config.settings import *  # noqa: F403
from dropturk.config.settings import DATABASES, HOME, SQLITE

# A file, not memory, so that tests can race real connections.
if DATABASES["default"] is SQLITE:
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CELERY_TASK_ALWAYS_EAGER = True
CELERY_TASK_EAGER_PROPAGATES = True
