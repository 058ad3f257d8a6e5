import pytest

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.marketplaces import actions
from dropturk.ops.backup import archive
from tests.factories import make_user
from tests.marketplaces.helpers import crowd_job, launch


def test_an_offer_made_since_the_backup_has_to_be_stopped_first(transactional_db, market, tmp_path):
    manager, backup = make_user(Role.MANAGER), tmp_path / "backup.zip"
    job = crowd_job(manager, market.service)
    archive.back_up(backup)
    campaign = launch(job)
    assert market.on_offer
    with pytest.raises(Refused, match="Stop the offer"):
        archive.restore(backup, replace=True, undo_removals=True)

    actions.stop(manager, campaign)

    assert not market.on_offer
    archive.restore(backup, replace=True)
    assert not job.campaigns.exists()
