from importlib import import_module

from django.apps import AppConfig


class Accounts(AppConfig):
    name = "dropturk.accounts"

    def ready(self) -> None:
        import_module("dropturk.accounts.adapters")  # It listens to allauth's signals.
