from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from dropturk.base.errors import Refused

PREFIX = "DROPTURK_"


class Environment(environ.Env):
    """DROPTURK_* variables. A bad one is refused in a line that names it."""

    def __init__(self) -> None:
        super().__init__()
        self.prefix = PREFIX

    def get_value(self, var: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().get_value(var, *args, **kwargs)
        except ImproperlyConfigured:
            raise Refused(f"Set {PREFIX}{var}.") from None
        except (ValueError, KeyError) as error:
            raise Refused(f"{PREFIX}{var} is not valid: {error.args[0]}") from None
