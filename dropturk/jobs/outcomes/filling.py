"""Choosing what a job asks about, and making its tasks."""

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet, Window
from django.db.models.functions import Random, RowNumber

from dropturk.accounts.models import Script
from dropturk.base.rows import insert_from
from dropturk.datasets import summaries
from dropturk.datasets.models import Crop, Document, Flag, Label, Page
from dropturk.jobs import field_labels
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import AnswerSlot, Job, Task
from dropturk.jobs.outcomes.ledger import Ledger
from dropturk.jobs.outcomes.sampling import draw_test_sample

# With doubtful words first, each repeat of one reading counts as this much more confident.
REPEAT_PENALTY = 0.1
# The confidence from which a model's reading decides which pools are offered a word.
SURE_OF_SCRIPT = 0.9


def documents_of(job: Job) -> QuerySet[Document]:
    documents = (
        Document.objects.current() if job.pool_id else Document.objects.visible_to(job.owner)
    )
    return documents.filter(dataset=job.dataset_id)


def unasked(job: Job) -> QuerySet[Crop] | QuerySet[Page]:
    """What in the data set still needs this job's question, and is in no other job."""
    kind = KINDS[job.template.kind]
    taken = Q(state__in=Task.UNFINISHED) | (Q(job=job.pk) & ~Q(state=Task.State.GOLD))
    if kind.is_about_pages:
        pages = Page.objects.filter(document__in=documents_of(job))
        if kind.gives_values:
            taken &= Q(job__template__name=job.template.name)
            is_settled = field_labels.is_settled(job.template)
            pages = pages.filter(~is_settled, field_labels.has_all_its_words())
        else:
            taken &= Q(job__template__kind=job.template.kind)
            pages = pages.filter(is_complete=False)
        return pages.filter(~Exists(Task.objects.filter(taken, page=OuterRef("pk"))))

    tasks = Task.objects.filter(crop=OuterRef("pk"))
    # Not a join, which SQLite would make only after the slower search for the crop's tasks.
    wanted = ~Q(Exists(Label.objects.filter(crop=OuterRef("pk"))))
    documents = documents_of(job).filter(summaries.may_lack_labels())
    if not kind.gives_text:
        taken |= Q(job__template__kind=job.template.kind, state=Task.State.DONE)
    elif job.pool and (scripts := job.pool.scripts):
        # A pool gets the scripts it reads, even where another pool has flagged them as foreign.
        gave_up = Exists(tasks.filter(job__pool=job.pool, flag=Flag.NON_ENGLISH))
        foreign = Q(~gave_up, label__flag=Flag.NON_ENGLISH, script__in=scripts)
        wanted = (wanted & ~_is_beyond(scripts)) | foreign
        documents = documents_of(job)
    crops = Crop.objects.current().filter(wanted, document__in=summaries.listed_if_few(documents))
    return crops.filter(~Exists(tasks.filter(taken)))


def left_to_other_pools(job: Job) -> QuerySet[Crop]:
    """The words that need a label and are in no job, but are not in a script of this job's pool."""
    kind = KINDS[job.template.kind]
    if kind.is_about_pages or not (kind.gives_text and job.pool and job.pool.scripts):
        return Crop.objects.none()
    asked = Task.objects.unfinished().filter(crop=OuterRef("pk"))
    documents = summaries.listed_if_few(documents_of(job).filter(summaries.may_lack_labels()))
    return Crop.objects.current().filter(
        _is_beyond(job.pool.scripts), ~Exists(asked), document__in=documents, label=None
    )


def _is_beyond(scripts: list[str]) -> Q:
    """Words that are known to be in a script that the readers of `scripts` cannot type.

    A model that misreads a word often takes it for another script, so it is believed only where it
    is sure, and only about a script that a pool can be given. People flag the rest.
    """
    read = {*scripts, Script.CHINESE} if Script.JAPANESE in scripts else set(scripts)
    named = Q(is_script_named=True) & ~Q(script__in=scripts)
    others = [script for script in Script.values if script not in read]
    return named | Q(is_script_named=False, script__in=others, confidence__gte=SURE_OF_SCRIPT)


def fill(ledger: Ledger, job: Job, limit: int | None = None) -> int:
    """Add a task for each thing still unasked, and say how many."""
    source = unasked(job)
    # Unless whole pages are shown anyway, the words are shuffled across documents, so that nobody
    # can read one by labelling it.
    if job.shows_page and source.model is Crop:
        source = source.order_by("document", "page", "line", "position", "pk")
    elif job.doubtful_first and source.model is Crop:
        repeat = Window(RowNumber(), partition_by="reading", order_by="confidence")
        source = source.order_by(F("confidence") + REPEAT_PENALTY * repeat, Random())
    else:
        source = source.order_by(Random())
    subject = (
        {"crop": F("pk"), "rotation": F("rotation")} if source.model is Crop else {"page": F("pk")}
    )
    newest = Task.objects.aggregate(id=Max("pk", default=0))["id"]
    added = insert_from(source[:limit], Task, 1, job=job.pk, **subject)
    ledger.totals(job.pk).tasks += added
    new_tasks = job.tasks.filter(state=Task.State.OPEN, pk__gt=newest)
    draw_test_sample(job, new_tasks)
    make_slots(job, new_tasks)
    return added


def add_task(ledger: Ledger, job: Job, crop: Crop) -> None:
    """Ask about one crop, as it now lies."""
    task = Task.objects.create(job=job, crop=crop, rotation=crop.rotation)
    ledger.totals(job.pk).tasks += 1
    make_slots(job, Task.objects.filter(pk=task.pk))


def make_slots(job: Job, tasks: QuerySet[Task]) -> None:
    """Give tasks that nobody has answered the slots they start with."""
    insert_from(tasks.order_by("pk"), AnswerSlot, job.answers_at_first, job=job.pk, task=F("pk"))
