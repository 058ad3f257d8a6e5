from datetime import date

from django.core.validators import MaxValueValidator, MinValueValidator

# For any day that a person gives. Those at the calendar's ends overflow in another time zone.
USABLE_DAY = [MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(8999, 12, 31))]
