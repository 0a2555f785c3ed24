"""Notifications for the owner: from Notify, and from workflows that began to fail or recovered."""

from webapp import clock
from webapp.database import db
from webapp.database.masking import mask
from webapp.database.tables import NoticeRow
from webapp.values import shorten

MAX_MESSAGE = 100_000


def post(kind: str, title: str, message: str, *, workflow: str, run: int | None) -> None:
    """`kind` is message, failing or recovered."""
    with db.writing():
        db.run(
            "INSERT INTO notice (time, kind, read, workflow, run, title, message) VALUES (?, ?, 0, ?, ?, ?, ?)",
            (clock.now(), kind, workflow, run, shorten(mask(title), 500), shorten(mask(message), MAX_MESSAGE)),
        )


def unread_count() -> int:
    count: int = db.run("SELECT count(*) FROM notice WHERE NOT read").fetchone()[0]
    return count


def newest(limit: int, before: int | None = None) -> list[NoticeRow]:
    query = NoticeRow.select().order_by(NoticeRow.id.desc()).limit(limit)
    return list(query.where(NoticeRow.id < before) if before else query)


def mark_read(up_to: int) -> None:
    with db.writing():
        db.run("UPDATE notice SET read = 1 WHERE NOT read AND id <= ?", (up_to,))


def delete(first: int, last: int) -> None:
    with db.writing():
        NoticeRow.delete().where(NoticeRow.id.between(first, last)).execute()
