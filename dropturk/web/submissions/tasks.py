from celery import shared_task
from django.utils import timezone

from dropturk.web.submissions.models import REMEMBERED_FOR, REPLAYED_FOR, Submission


@shared_task
def forget_old_submissions() -> None:
    now = timezone.now()
    stored = Submission.objects.filter(response__isnull=False)
    stored.filter(finished_at__lt=now - REPLAYED_FOR).update(response=None)
    Submission.objects.filter(started_at__lt=now - REMEMBERED_FOR).delete()


SCHEDULE = {forget_old_submissions: 60}
