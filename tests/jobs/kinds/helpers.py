from dropturk.datasets.models import Flag
from dropturk.jobs.actions import create_job
from dropturk.jobs.actions.templating import create_template
from tests.factories import make_pool, serial


def start_job(dataset, *workers, kind="transcribe", job=None, **design):
    """A job that takes one answer a task, on a new template. With no workers, it has no pool."""
    manager = dataset.staff.order_by("pk").first()
    design = {"flags": Flag.values, "instructions": "Type what you see."} | design
    template = create_template(manager, f"Template {next(serial)}", kind, **design)
    pool = make_pool(*workers, is_outside=workers[0].is_outside) if workers else None
    settings = {"name": "Receipts", "overlap": 1, "pauses_workers": False} | (job or {})
    return create_job(manager, dataset, template, pool, **settings)
