"""A model's fields state their bounds once. Forms, the API and actions all go by them."""

from django.core.exceptions import ValidationError
from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator
from django.db.models import Model

from dropturk.base.errors import Refused

LARGEST_ID = 2**63 - 1


def between(least: float, most: float) -> list[BaseValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def require_valid(row: Model, *names: str) -> None:
    """Refuse a row whose named fields are out of bounds."""
    others = {field.name for field in row._meta.fields} - set(names)
    # NaN is neither under nor over any bound.
    if undefined := [name for name in names if getattr(row, name) != getattr(row, name)]:
        raise Refused(f"{undefined[0].capitalize()}: Enter a number.")
    try:
        row.clean_fields(others)
    except ValidationError as faults:
        name, (fault, *_) = next(iter(faults.message_dict.items()))
        raise Refused(f"{name.replace('_', ' ').capitalize()}: {fault}") from None
