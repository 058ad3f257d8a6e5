from django.apps import AppConfig


class Workflows(AppConfig):
    name = "dropturk.workflows"

    def ready(self) -> None:
        from dropturk.accounts.pools import HIDDEN_WORK_CHECKS
        from dropturk.workflows.admission import has_hidden_work

        HIDDEN_WORK_CHECKS.append(has_hidden_work)
