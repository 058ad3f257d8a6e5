from django import template

from dropturk.audit.actions import record_seen
from dropturk.jobs.models import Job
from dropturk.questions.models import Question

register = template.Library()

SHOWN = 3


@register.inclusion_tag("questions/_waiting.html", takes_context=True)
def waiting_questions(context: template.RequestContext) -> dict[str, object]:
    """The oldest few, ready to answer from another page."""
    user = context["user"]
    # Mostly there are none, which can be told without working out who may see which document.
    if not Question.objects.filter(job__in=Job.objects.visible_to(user), replied_at=None).exists():
        return {}
    oldest = list(Question.objects.visible_to(user).waiting().in_full().order_by("pk")[: SHOWN + 1])
    record_seen(user, (question.document_id for question in oldest[:SHOWN]))
    return {"questions": oldest[:SHOWN], "has_more": len(oldest) > SHOWN}
