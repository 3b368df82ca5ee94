"""Which cases to list, search or export, from what a person or an agent types."""

from collections.abc import AsyncIterator
from typing import get_args

from sqlalchemy import select

from config.errors import InputError
from config.settings import Settings
from memory.audit.filters import read_filter
from memory.cases.names import environment_names, service_names
from memory.cases.record import Case
from memory.cases.rows import from_row
from memory.db.store import Store
from memory.db.tables.cases import cases
from memory.keys import Outcome
from memory.search.query import Filters

_PAGE = 200


def read_filters(settings: Settings, now: float, **typed: str | None) -> Filters:
    """Takes the fields of `Filters`. Raises `InputError`, naming the option."""
    given = {name: value.strip() for name, value in typed.items() if value is not None}
    for name, value in given.items():
        # As from an unset shell variable. To ignore it would show everything.
        if not value:
            raise InputError(f"--{name.replace('_', '-')} is empty.")
    if (outcome := given.get("outcome")) and outcome.lower() not in get_args(Outcome):
        raise InputError(f"--outcome: expected one of {', '.join(get_args(Outcome))}.")
    period = read_filter(settings, now, since=given.get("since"), until=given.get("until"))
    service, environment = given.get("service", ""), given.get("environment", "")
    environments = environment_names(settings)
    home, slash, name = service.partition("/")
    if slash and home.casefold() in environments:
        service, environment = name, environment or home
    return Filters(
        service=service_names(settings).get(service.casefold(), service) or None,
        environment=environments.get(environment.casefold(), environment) or None,
        error_type=given.get("error_type"),
        outcome=outcome and outcome.lower(),
        since=period.since,
        # The period includes its last second, and `Filters` ends before `until`.
        until=None if period.until is None else period.until + 1,
    )


async def case_pages(store: Store, only: Filters) -> AsyncIterator[list[Case]]:
    """A page at a time, so that a slow reader holds no connection."""
    query = page = select(cases).order_by(cases.c.id).limit(_PAGE)
    while True:
        async with store.database.read() as connection:
            found = [from_row(Case, row) for row in (await connection.execute(page)).mappings()]
        if not found:
            return
        yield list(filter(only.admit, found))
        page = query.where(cases.c.id > found[-1].id)
