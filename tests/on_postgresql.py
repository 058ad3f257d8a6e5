"""`python -m tests.on_postgresql [PYTEST_ARGUMENT...]`: the tests, on a PostgreSQL of their own."""

import os
import subprocess
import sys

from tests.ops.services import postgresql

if __name__ == "__main__":
    with postgresql() as env:
        tests = subprocess.run(
            [sys.executable, "-m", "pytest", *sys.argv[1:]], env=os.environ | env
        )
    sys.exit(tests.returncode)
