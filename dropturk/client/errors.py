class ClientError(Exception):
    """Anything that the client could not do. Its message is for a person to read."""


class ApiError(ClientError):
    """The server answered with an error. `fields` holds the fault of each field that has one."""

    def __init__(self, status: int, code: str, message: str, fields: dict[str, str]) -> None:
        super().__init__(message)
        self.status, self.code, self.fields = status, code, fields


class WorkFailed(ClientError):
    """Work that was waited for has failed or was cancelled."""
