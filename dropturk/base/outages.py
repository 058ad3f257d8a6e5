"""Which failures of the storage, disk or database pass by themselves, and which need a person."""

from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    NoCredentialsError,
    ParamValidationError,
    PartialCredentialsError,
)
from django.db import OperationalError

# S3 answers these with a 4xx status, although it asks the client to try again.
PASSING_CODES = {"RequestTimeout", "ExpiredToken", "OperationAborted", "SlowDown"}
PASSING_STATUSES = {408, 429}
BAD_SETTINGS = (NoCredentialsError, PartialCredentialsError, ParamValidationError)


def lasting_fault(error: Exception) -> str | None:
    """What to tell people about an error that trying again cannot cure. None for any other."""
    if isinstance(error, ClientError):
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 500)
        code = error.response.get("Error", {}).get("Code", "")
        if status >= 500 or status in PASSING_STATUSES or code in PASSING_CODES:
            return None
        cause = f"The storage refused this ({code})."
    elif isinstance(error, BAD_SETTINGS):
        cause = f"The storage is not set up rightly ({type(error).__name__})."
    elif isinstance(error, PermissionError):
        cause = "The server may not read or write one of its own files."
    else:
        return None
    return f"{cause} Ask whoever runs the server to mend that, then try again."


def is_outage(error: Exception) -> bool:
    """A full disk or an absent service. Ask `lasting_fault` first."""
    services = (OSError, OperationalError, BotoCoreError, ClientError)
    return isinstance(error, services) and not isinstance(error, FileNotFoundError)
