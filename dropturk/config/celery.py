import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dropturk.config.settings")

QUEUES = ("ocr", "scans", "housekeeping", "training")

app = Celery("dropturk")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()
