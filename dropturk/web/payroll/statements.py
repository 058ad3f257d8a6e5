"""A statement as a page to print, or as a table to download."""

from collections.abc import Iterable

from django.http import HttpResponseBase
from django.shortcuts import render

from dropturk.payroll.models import Statement, StatementLine
from dropturk.web.access import Request
from dropturk.web.downloads import csv_download

WHOSE = ["statement", "last_day", "worker", "email"]


def show_statement(request: Request, statement: Statement, *, is_own: bool) -> HttpResponseBase:
    lines = list(statement.lines.all())
    if "csv" not in request.GET:
        context = {"statement": statement, "lines": lines, "is_own": is_own}
        return render(request, "payroll/statement.html", context)
    header = [*WHOSE, "job", "for", "answers", "hours", "amount", "currency"]
    rows = ([*_whose(statement), *_line(line), statement.period.currency] for line in lines)
    return csv_download(f"statement-{statement.pk}.csv", header, rows)


def totals_csv(name: str, statements: Iterable[Statement]) -> HttpResponseBase:
    rows = (
        [*_whose(each), each.total, each.period.currency, each.paid_at and each.paid_at.isoformat()]
        for each in statements
    )
    return csv_download(f"{name}.csv", [*WHOSE, "total", "currency", "paid_at"], rows)


def _whose(statement: Statement) -> list[object]:
    return [statement.pk, str(statement.period.last_day), statement.name, statement.email]


def _line(line: StatementLine) -> list[object]:
    return [line.job_name, line.description, line.answers, round(line.hours, 4), line.amount]
