from datetime import timedelta
from decimal import Decimal
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPServerDisconnected

import pytest
from django.core.mail import EmailMessage
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.fields import rollout
from dropturk.fields.models import FieldRun
from dropturk.jobs.actions import pause_worker, resume_worker, steer_job
from dropturk.jobs.actions.review import decide
from dropturk.jobs.kinds.stock import stock_template
from dropturk.notifications import actions, tasks
from dropturk.notifications.models import Mailbox, Notification
from dropturk.questions.actions import answer_question, ask
from dropturk.training.models import Run
from dropturk.workflows.retention import withdraw_document
from tests.access.world import SECRET
from tests.factories import make_page, make_pool, make_user
from tests.fields.helpers import finished_field_run
from tests.jobs.crew import answer, record_of, start, take
from tests.training.helpers import finished_run
from tests.web.managing import disputed_job


def topics(user):
    actions.refresh(user)
    return sorted(user.notifications.values_list("topic", flat=True))


@pytest.fixture
def job(dataset, annotator):
    make_page(dataset, [SECRET] * 3)
    return start(dataset, pool=make_pool(annotator, pay_per_answer=Decimal(1)), overlap=1)[0]


@pytest.fixture
def send(settings, mailoutbox):
    """Lets the grace period pass, and returns the mails that then go."""
    settings.HAS_MAIL, settings.SITE_URL = True, "https://dropturk.example.com"

    def send_():
        tasks.gather_waiting_work()
        Notification.objects.update(created_at=timezone.now() - timedelta(hours=1))
        mailoutbox.clear()
        tasks.send_digests()
        return {mail.to[0]: mail.body for mail in mailoutbox}

    return send_


def test_a_notification_lasts_as_long_as_its_cause(manager, annotator, job):
    assert (topics(annotator), topics(manager)) == (["work"], [])
    answer(annotator, job)
    pause_worker(manager, record_of(annotator, job))
    assert topics(annotator) == ["pause"]
    resume_worker(manager, record_of(annotator, job))
    steer_job(manager, job, priority=0, budget=Decimal(1))
    assert (topics(annotator), topics(manager)) == ([], ["budget"])


def test_disputes_and_then_the_end_of_a_job(manager, dataset):
    job, _ = disputed_job(dataset)
    assert topics(manager) == ["disputes"]
    decide(manager, job.tasks.get(), "Total")
    assert topics(manager) == ["job_finished"]


def test_the_end_of_a_training_run(engineer, dataset):
    finished_run(engineer, dataset)
    Run.objects.update(finished_at=timezone.now())
    assert topics(engineer) == ["training_finished"]


@pytest.mark.privacy
def test_a_digest_goes_once_and_holds_no_text_of_a_document(manager, annotator, job, send):
    for lease in take(annotator, job, 2):
        ask(annotator, job, lease.pk, SECRET)
    answer_question(manager, job.questions.first(), SECRET)

    mails = send()

    assert "has 1 question" in mails[manager.email]
    assert "A manager has replied" in mails[annotator.email]
    assert f"https://dropturk.example.com/work/{job.pk}/" in mails[annotator.email]
    assert SECRET not in "".join(mails.values())
    answer_question(manager, job.questions.last(), SECRET)
    assert send() == {}
    Mailbox.objects.update(mailed_at=timezone.now() - timedelta(hours=2))
    assert list(send()) == [annotator.email]


@pytest.mark.parametrize("why_not", ["read", "opted out", "switched off", "no mail server"])
def test_who_gets_no_mail(client, settings, annotator, job, send, why_not):
    client.force_login(annotator)
    actions.refresh(annotator)
    if why_not == "read":
        assert "Work is waiting" in client.get("/notifications/").text
    elif why_not == "opted out":
        client.post("/notifications/mail/", {"stop": "yes"})
    annotator.is_active = why_not != "switched off"
    annotator.save()
    settings.HAS_MAIL = why_not != "no mail server"
    assert send() == {}


def test_a_digest_waits_for_a_mail_server_that_is_down(annotator, job, send, monkeypatch):
    def fail(*_):
        raise SMTPServerDisconnected

    with monkeypatch.context() as patch:
        patch.setattr(EmailMessage, "send", fail)
        with pytest.raises(SMTPServerDisconnected):
            send()
    assert list(send()) == [annotator.email]


@pytest.mark.parametrize(
    ("refusal", "is_tried_again"),
    [
        (SMTPRecipientsRefused({"address": (450, b"Greylisted")}), True),
        (SMTPRecipientsRefused({"address": (550, b"No such mailbox")}), False),
        (SMTPDataError(451, b"Try later"), True),
        (SMTPDataError(554, b"Refused"), False),
    ],
)
def test_a_refused_digest_holds_up_nobody_else_and_is_tried_again_if_that_can_help(
    job, send, monkeypatch, refusal, is_tried_again
):
    job.pool.members.add(make_user(Role.ANNOTATOR))
    refused, really_send = [], EmailMessage.send

    def refuse_the_first(mail):
        if not refused:
            refused.extend(mail.to)
            raise refusal
        really_send(mail)

    monkeypatch.setattr(EmailMessage, "send", refuse_the_first)
    assert len(send()) == 1
    assert list(send()) == (refused if is_tried_again else [])


def test_a_digest_that_a_crash_repeats_keeps_its_id(job, send, mailoutbox):
    def message_id():
        [mail] = mailoutbox
        return mail.message()["Message-ID"]

    send()
    first = message_id()
    Notification.objects.update(is_mailed=False)
    Mailbox.objects.all().delete()
    send()
    assert message_id() == first


def test_an_engineer_hears_of_a_field_run_and_of_withdrawn_data_in_service(
    manager, engineer, dataset
):
    document = make_page(dataset).document
    run = finished_field_run(engineer, stock_template("fields"), dataset, document)
    FieldRun.objects.update(finished_at=timezone.now())
    rollout.promote(engineer, run, "live", override=True)
    withdraw_document(manager, document)
    assert topics(engineer) == ["training_finished", "withdrawn_data"]
    rollout.roll_back(engineer, run)
    assert topics(engineer) == ["training_finished"]
