from django.db import transaction

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy, strictest
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.datasets.actions import require_steward
from dropturk.datasets.models import Dataset
from dropturk.fields import provenance as field_provenance
from dropturk.marketplaces.actions import withdraw_outside_work
from dropturk.scans.models import DonationProgramme
from dropturk.training import provenance
from dropturk.workflows import audited


@transaction.atomic
def reclassify(actor: User, dataset: Dataset, privacy: str, reason: str = "") -> None:
    """Its managers may tighten a data set's class. Loosening takes an admin and a reason."""
    require_steward(actor, dataset)
    old = Dataset.objects.select_for_update().get(pk=dataset.pk).privacy
    if privacy == old:
        return
    if strictest([old, privacy]) == old:
        require_may_loosen(actor, dataset, reason)
    dataset.privacy = Privacy(privacy)
    dataset.save(update_fields=["privacy"])
    if old == Privacy.PUBLIC:
        withdraw_outside_work(actor, dataset)
    provenance.tighten(actor, dataset)
    field_provenance.tighten(actor, dataset)
    record(actor, audited.RECLASSIFIED, dataset, old=old, new=privacy, reason=reason.strip())


def require_may_loosen(actor: User, dataset: Dataset, reason: str) -> None:
    if not actor.has_role(Role.ADMIN):
        raise Refused("Only an admin may loosen a privacy class.")
    if not reason.strip():
        raise Refused("Give a reason for loosening the class. It goes into the audit log.")
    if DonationProgramme.objects.filter(dataset=dataset).exists():
        raise Refused("Donors were promised that these scans stay confidential.")
