import pytest

from dropturk.accounts import actions
from dropturk.accounts.models import Pool, Role
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.actions import create_job
from dropturk.jobs.models import Template
from dropturk.web.home.guide import SECTIONS, prompts_for, tiles_for
from tests.factories import make_dataset, make_page, make_pool, make_user

pytestmark = pytest.mark.django_db


def buttons(user):
    return [prompt.button for prompt in prompts_for(user)]


def make_job(dataset, pool=None):
    make_page(dataset)
    template = Template.objects.create(name=dataset.name)
    return create_job(dataset.staff.get(), dataset, template, pool, name="Words")


def test_one_person_is_led_round_the_loop_and_never_asked_for_an_nda():
    person = make_user(*Role)
    assert buttons(person) == ["Make a data set"]
    dataset = make_dataset(person, privacy=Privacy.CONFIDENTIAL)
    assert buttons(person) == ["Open your data sets"]
    make_job(dataset)
    assert buttons(person) == ["Start working"]


def test_a_team_is_told_what_stands_before_confidential_work(admin, manager, annotator):
    pool = make_pool(annotator, mfa=Pool.Mfa.CONFIDENTIAL)
    make_job(make_dataset(manager, privacy=Privacy.CONFIDENTIAL), pool)
    assert buttons(admin) == ["Publish the NDA"]
    actions.publish_nda(admin, "Tell nobody.")
    assert buttons(annotator)[:2] == ["Read and sign", "Turn it on"]


@pytest.mark.parametrize(
    ("rule", "before_the_nda", "after_it"),
    [
        (Pool.Mfa.ALWAYS, True, True),
        (Pool.Mfa.CONFIDENTIAL, False, True),
        (Pool.Mfa.NEVER, False, False),
    ],
)
def test_a_member_hears_of_two_factor_sign_in_before_the_first_job(
    admin, annotator, rule, before_the_nda, after_it
):
    make_pool(annotator, mfa=rule)
    assert ("Turn it on" in buttons(annotator)) == before_the_nda
    actions.publish_nda(admin, "Tell nobody.")
    assert ("Turn it on" in buttons(annotator)) == after_it


def test_tiles_follow_the_roles(annotator):
    (tiles,) = tiles_for(annotator).values()
    assert [tile.step.title for tile in tiles] == ["Type the words"]
    everything = tiles_for(make_user(*Role))
    assert {title: [t.step for t in tiles] for title, tiles in everything.items()} == SECTIONS


def test_an_engineer_with_no_data_set_is_told_how_to_get_one(engineer):
    [prompt] = prompts_for(engineer)
    assert "Ask a manager" in prompt.text
