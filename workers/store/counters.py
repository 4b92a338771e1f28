"""Totals for the metrics. They are added in the transaction that does the work, so they cover every worker."""

from collections.abc import Mapping

from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from workers.store.tables import Counter


def count(session: Session, amounts: Mapping[tuple[str, str], float]) -> None:
    """By name and label. Call it last: the rows stay locked, and in sorted order so that none deadlock."""
    insert = (sqlite if session.get_bind().dialect.name == "sqlite" else postgresql).insert(Counter)
    add = insert.on_conflict_do_update(
        index_elements=["name", "label"], set_={"value": Counter.value + insert.excluded.value}
    )
    session.flush()
    if rows := [{"name": name, "label": label, "value": value} for (name, label), value in sorted(amounts.items())]:
        session.connection().execute(add, rows)
