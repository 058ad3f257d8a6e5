"""The pools and accounts that stand for outside services and their workers."""

from django.db import transaction

from dropturk.accounts.models import Pool, User
from dropturk.marketplaces.models import Campaign, Crowd
from dropturk.marketplaces.services import SERVICES
from dropturk.marketplaces.services.interface import Service


def service_of(campaign: Campaign) -> Service:
    return SERVICES[campaign.crowd_id]


def crowd_for(service: str) -> Crowd:
    if crowd := Crowd.objects.filter(pk=service).first():
        return crowd
    name = SERVICES[service].label
    if Pool.objects.filter(name=name, is_outside=False).exists():
        name += " (outside)"
    with transaction.atomic():
        pool, _ = Pool.objects.get_or_create({"mfa": Pool.Mfa.NEVER}, name=name, is_outside=True)
        return Crowd.objects.get_or_create(pk=service, pool=pool)[0]


def prepare_pools() -> set[int]:
    """Give each configured service its pool, and return the pools of those no longer so."""
    configured = [key for key, service in SERVICES.items() if service.is_configured()]
    for key in configured:
        crowd_for(key)
    return set(Crowd.objects.exclude(pk__in=configured).values_list("pool", flat=True))


def worker_for(crowd: Crowd, person: str) -> User:
    """An account with no role and no password, under a domain that RFC 2606 reserves."""
    defaults = {"name": f"{crowd} {person}"[:100], "password": "!"}
    email = address_of(crowd.service, person)
    worker, _ = User.objects.get_or_create(defaults, email=email, is_outside=True)
    crowd.pool.members.add(worker)
    return worker


def address_of(service: str, person: str) -> str:
    return f"{person}@{service}.invalid"


def person_of(worker: User) -> str:
    return worker.email.partition("@")[0]
