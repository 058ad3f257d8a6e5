"""Write down the facts behind each stored label: a task's result, or a decision.

No label, state or total changes. Where they had gone wrong, `dropturk check` then shows it.
"""

import io
from collections import Counter
from itertools import islice

from django.db import migrations
from django.db.models import Exists, OuterRef, Q, Subquery
from PIL import Image

TRUSTED = ("reviewed", "imported")
MOST_ROTATIONS = 3


def forwards(apps, schema_editor):
    Task, AnswerSlot = (apps.get_model("jobs", name) for name in ("Task", "AnswerSlot"))
    copy_results_from_labels(apps)
    add_decisions_behind_labels(apps)
    replay_rotations_and_scripts(apps)
    note_overruled_tasks(apps)

    offered = AnswerSlot.objects.filter(task=OuterRef("pk"), is_wanted=True)
    Task.objects.filter(Exists(offered), state="review").update(is_stranded=True)
    AnswerSlot.objects.filter(task__state="review", is_wanted=True).update(is_wanted=False)

    events = apps.get_model("audit", "Event").objects.filter(subject_type="gold")
    trusted = events.filter(subject_id=OuterRef("pk")).order_by("-pk").values("at")[:1]
    apps.get_model("jobs", "Gold").objects.update(trusted_at=Subquery(trusted))


def copy_results_from_labels(apps):
    """A task that gave its crop a label was stamped with the same time as that label."""
    Label = apps.get_model("datasets", "Label")
    own = Label.objects.filter(crop=OuterRef("crop"), labelled_at=OuterRef("closed_at"))
    voted = apps.get_model("jobs", "Task").objects.filter(closed_by__in=["people", "model"])
    voted.filter(Exists(own)).update(
        text=Subquery(own.values("text")), origin=Subquery(own.values("origin"))
    )


def add_decisions_behind_labels(apps):
    Decision, Task = (apps.get_model("jobs", name) for name in ("Decision", "Task"))
    tasks = Task.objects.filter(crop=OuterRef("pk"))
    page_tasks = Task.objects.filter(page=OuterRef("crop__page"), state="done")
    marked_by_hand = apps.get_model("audit", "Event").objects.filter(
        action="marked",
        subject_type="dataset",
        subject_id=OuterRef("crop__document__dataset"),
        at__gte=OuterRef("labelled_at"),
    )
    labels = apps.get_model("datasets", "Label").objects.filter(~Exists(tasks.exclude(origin="")))
    labels = labels.select_related("crop").annotate(
        last_task=Subquery(tasks.filter(state="done").order_by("-pk").values("pk")[:1]),
        page_task=Subquery(page_tasks.order_by("-pk").values("pk")[:1]),
        was_disputed=Exists(tasks.filter(closed_by="reviewer", is_final=True)),
        was_marked=Exists(marked_by_hand),
        was_foreign=Exists(tasks.filter(flag="non_english")),
    )

    def decision_behind(label):
        is_automatic = label.origin == "reviewed" and label.was_disputed and not label.was_marked
        is_named = label.flag == "non_english" or label.was_foreign
        return Decision(
            crop_id=label.pk,
            text=label.text,
            flag=label.flag,
            origin=label.origin,
            script=label.crop.script if is_named else "",
            gold=("if_typed" if is_automatic else "yes") if label.is_gold else "",
            last_task=label.last_task or 0,
            page_task_id=None if label.origin in TRUSTED else label.page_task,
            decided_at=label.labelled_at,
        )

    decisions = map(decision_behind, labels.iterator())
    while batch := list(islice(decisions, 1000)):
        Decision.objects.bulk_create(batch)
    named = Decision.objects.exclude(script="").values("crop")
    apps.get_model("datasets", "Crop").objects.filter(pk__in=named).update(is_script_named=True)


def replay_rotations_and_scripts(apps):
    """Go through the few crops whose story is more than one vote that gave a label."""
    Task, Answer = (apps.get_model("jobs", name) for name in ("Task", "Answer"))
    unlabelled = Q(closed_by="people", origin="") | Q(closed_by="reviewer", crop__label=None)
    eventful = Task.objects.filter(Q(is_final=True) | unlabelled, crop__isnull=False)
    foreign = Answer.objects.filter(flag="non_english").values_list("task__crop", flat=True)
    Crop = apps.get_model("datasets", "Crop")
    for pk in sorted({*eventful.values_list("crop", flat=True), *foreign}):
        replay_crop(apps, Crop.objects.get(pk=pk))


def replay_crop(apps, crop):
    Decision = apps.get_model("jobs", "Decision")
    decision = Decision.objects.filter(crop=crop).first()
    has_label = apps.get_model("datasets", "Label").objects.filter(crop=crop).exists()
    rotation, last_reviewed = 0, None
    for task in crop.tasks.exclude(state="gold").select_related("job__template").order_by("pk"):
        task.rotation = rotation
        if task.closed_by == "people":
            fill_in_result(task)
            is_rotation = task.flag == "misoriented" and task.turns < MOST_ROTATIONS
            if task.is_final and (is_rotation or not task.flag):
                rotation = (rotation + task.turn) % 360
            crop.is_script_named |= bool(task.script)
        # A reviewer who called a word misoriented deleted its label, and left its task done.
        gave_label = task.text or task.flag not in ("", "misoriented")
        lost_label = gave_label and task.is_final and not (has_label or crop.is_retired)
        if task.closed_by == "reviewer" or lost_label:
            last_reviewed = (task, rotation)
        if decision and task.pk <= decision.last_task:
            decision.rotation = rotation
        # An answer that has since been undone may have left its script on the crop.
        undone = task.answers.filter(flag="non_english", slot=None, detail__script=crop.script)
        crop.is_script_named |= undone.exists()
        task.save()
    if decision:
        decision.save()
    elif last_reviewed:
        add_decision_without_label(Decision, crop, *last_reviewed)
    crop.tasks.filter(state="gold").update(rotation=rotation)
    crop.rotation = rotation
    crop.save(update_fields=["rotation", "is_script_named"])
    if rotation:
        keep_original(apps, crop)


def fill_in_result(task):
    """From the answers that stood when it closed, which an undo may have superseded since."""
    answers = list(task.answers.filter(flag=task.flag).select_related("lease").order_by("pk"))
    answers = [a for a in answers if a.answered_at <= task.closed_at] or answers
    latest = {answer.lease_id: answer for answer in answers}.values()
    voters = [answer for answer in latest if answer.slot_id] or list(latest)
    if not voters:
        return
    task.text = task.text or commonest(answer.text for answer in voters)
    backers = [answer for answer in voters if answer.text == task.text] or voters
    details = [answer.detail or {} for answer in backers]
    task.turn = commonest(detail.get("turn") or 0 for detail in details)
    if task.flag == "non_english":
        task.script = commonest(detail.get("script") or "Zzzz" for detail in details)
    saw_suggestion = any(answer.lease.suggestion for answer in backers)
    task.origin = task.origin or ("suggested" if saw_suggestion else "blind")


def commonest(values):
    return Counter(values).most_common(1)[0][0]


def add_decision_without_label(Decision, crop, task, rotation):
    """A review that left no label, or whose label a later job has replaced.

    How far a reviewer turned a crop was not recorded, so that counts as how the crop was cut.
    """
    is_foreign = task.flag == "non_english" and task.closed_by == "reviewer"
    found_no_fault = task.job.template.kind == "classify" and not task.flag
    asks_again = not (is_foreign or found_no_fault)
    Decision.objects.create(
        crop=crop,
        flag="misoriented" if asks_again else task.flag,
        asks_again=asks_again,
        origin="reviewed",
        rotation=rotation,
        script=crop.script if is_foreign else "",
        last_task=task.pk,
        decided_at=task.closed_at,
    )
    crop.is_script_named |= is_foreign


def keep_original(apps, crop):
    stored = apps.get_model("datasets", "CropImage").objects.get(crop=crop)
    with Image.open(io.BytesIO(stored.data)) as image:
        image.rotate(crop.rotation, expand=True).save(original := io.BytesIO(), "PNG")
    apps.get_model("jobs", "OriginalCrop").objects.create(crop=crop, image=original.getvalue())


def note_overruled_tasks(apps):
    """Tasks that something other than their own votes has settled now say so."""
    Decision, Task = (apps.get_model("jobs", name) for name in ("Decision", "Task"))
    later = Decision.objects.filter(crop=OuterRef("crop"), last_task__gte=OuterRef("pk"))
    voted = Task.objects.filter(closed_by__in=["people", "model"], crop__isnull=False)
    no_result = {"text": "", "turn": 0, "script": "", "origin": ""}
    voted.filter(Exists(later.filter(origin__in=TRUSTED))).update(closed_by="reviewer", **no_result)
    voted.filter(Exists(later)).update(closed_by="page", **no_result)
    # One whose box was redrawn before it had a label was closed as certain.
    redrawn = voted.filter(crop__is_retired=True, crop__label=None, is_final=True, confidence=1)
    redrawn.update(closed_by="page", **no_result)


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial"), ("jobs", "0006_facts_and_results")]

    operations = [migrations.RunPython(forwards)]
