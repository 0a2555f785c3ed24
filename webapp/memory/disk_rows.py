"""A collection in SQLite. Its callers hold the write turn whenever they write."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap

from webapp import clock
from webapp.database import db, processes
from webapp.memory.address import TRIGGER_STATE, Address
from webapp.memory.rows import Author, Change, Entry
from webapp.values import to_json

_LIVE = "collection = ? AND (expires IS NULL OR expires > ?)"
_SELECT = f"SELECT key, value, expires, modified, run FROM entry WHERE {_LIVE}"
_RECORD = "INSERT INTO change (collection, key, time, run, node, before, before_expires, after, after_expires)"
_OWNER = "scope = ? AND holder = ? AND instance = ?"
_SCAN_BATCH = 128


def find_collection(address: Address) -> int | None:
    sql = f"SELECT collection.id FROM owner JOIN collection ON owner = owner.id WHERE {_OWNER} AND name = ?"
    row = db.run(sql, address).fetchone()
    return row[0] if row else None


class DiskRows:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._found: int | None = None

    def forget_id(self) -> None:
        """Between write turns, an emptied collection's row may be removed."""
        self._found = None

    @property
    def _id(self) -> int | None:
        if self._found is None:
            self._found = find_collection(self._address)
        return self._found

    def _created(self) -> int | None:
        if self._id is None:
            db.run("INSERT OR IGNORE INTO owner (scope, holder, instance) VALUES (?, ?, ?)", self._address[:3])
            sql = f"INSERT INTO collection (name, owner) SELECT ?, id FROM owner WHERE {_OWNER}"
            db.run(sql, (self._address.collection, *self._address[:3]))
        return self._id

    def get(self, key: str) -> Entry | None:
        row = (collection := self._id) and db.run(f"{_SELECT} AND key = ?", (collection, clock.now(), key)).fetchone()
        return Entry(*row) if row else None

    def get_all(self, keys: Sequence[str]) -> Iterable[Entry]:
        # SQLite's JSON ends a text at a NUL.
        plain, odd = [key for key in keys if "\0" not in key], [key for key in keys if "\0" in key]
        sql = f"{_SELECT} AND key IN (SELECT value FROM json_each(?))"
        rows = db.run(sql, (self._id, clock.now(), to_json(plain))).fetchall()
        return [*starmap(Entry, rows), *filter(None, map(self.get, odd))]

    def scan(self, after: str) -> Iterator[Entry]:
        # In batches, so that a reader that stops early leaves no statement open.
        sql = f"{_SELECT} AND key > ? ORDER BY key LIMIT {_SCAN_BATCH}"
        while rows := db.run(sql, (self._id, clock.now(), after)).fetchall():
            yield from starmap(Entry, rows)
            after = rows[-1][0]

    def count(self) -> int:
        expired = "SELECT count(*) FROM entry INDEXED BY entry_expiry WHERE expires <= ?2 AND collection = ?1"
        row = db.run(f"SELECT entries - ({expired}) FROM collection WHERE id = ?1", (self._id, clock.now())).fetchone()
        return row[0] if row else 0

    def sight(self, keys: Sequence[str], until: float, renewed: float) -> Iterable[str]:
        # Only the few keys that need something done come back to Python.
        rows = db.run(
            """SELECT wanted.value, entry.id, expires > ?3 FROM json_each(?2) AS wanted
            LEFT JOIN entry ON collection = ?1 AND entry.key = wanted.value
            WHERE entry.id IS NULL OR expires < ?4 OR expires <= ?3""",
            (self._id, to_json(keys), clock.now(), until),
        ).fetchall()
        if fading := [(renewed, entry) for _, entry, live in rows if live]:
            db.connection().executemany("UPDATE entry SET expires = ? WHERE id = ?", fading)
        return [key for key, _, live in rows if not live]

    def usage(self) -> tuple[int, int]:
        return db.run(f"SELECT entries, bytes FROM owner WHERE {_OWNER}", self._address[:3]).fetchone() or (0, 0)

    def purge_expired(self) -> None:
        db.run("DELETE FROM entry WHERE expires <= ?", (clock.now(),))

    def write(self, changes: Sequence[Change], author: Author) -> None:
        collection, now, run_for_each = self._created(), clock.now(), db.connection().executemany
        stored, recorded = [], []
        for key, before, after in changes:
            if after is None:
                db.run("DELETE FROM entry WHERE collection = ? AND key = ?", (collection, key))
            else:
                stored.append((collection, key, after.size, after.expires, after.modified, after.run, after.text))
            recorded.append((collection, key, now, author.run, author.node, *_version(before), *_version(after)))
        run_for_each(
            """INSERT INTO entry (collection, key, size, expires, modified, run, value)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
            ON CONFLICT (collection, key) DO UPDATE SET size = ?3, expires = ?4, modified = ?5, run = ?6, value = ?7""",
            stored,
        )
        # The app's own notes, such as each tick of a schedule, would crowd out the user's history.
        if self._address.scope != TRIGGER_STATE or author.run is not None:
            run_for_each(f"{_RECORD} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", recorded)

    def clear(self, author: Author) -> None:
        now = clock.now()
        db.run(
            f"{_RECORD} SELECT collection, key, ?, ?, ?, value, expires, NULL, NULL FROM entry WHERE {_LIVE}",
            (now, author.run, author.node, self._id, now),
        )
        db.run("DELETE FROM entry WHERE collection = ?", (self._id,))
        db.run("DELETE FROM claim WHERE collection = ?", (self._id,))

    def claims(self, key: str | None) -> dict[str, str | None]:
        sql = "SELECT key, value, process FROM claim WHERE collection = ?"
        if key is None:
            rows = db.run(f"{sql} ORDER BY id", (self._id,)).fetchall()
        else:
            rows = db.run(f"{sql} AND key = ? ORDER BY id", (self._id, key)).fetchall()
        alive = {process for process in {row[2] for row in rows} if processes.is_alive(process)}
        return {key: text for key, text, process in rows if process in alive}

    def add_claim(self, key: str, text: str | None, run: int | None) -> int:
        sql = "INSERT INTO claim (collection, key, process, run, value) VALUES (?, ?, ?, ?, ?)"
        return db.run(sql, (self._created(), key, processes.own(), run, text)).lastrowid or 0

    def add_claims(self, keys: Sequence[str], text: str, run: int | None) -> Sequence[int]:
        sql = "INSERT INTO claim (collection, key, process, run, value) SELECT ?, value, ?, ?, ? FROM json_each(?)"
        last = db.run(sql, (self._created(), processes.own(), run, text, to_json(keys))).lastrowid or 0
        return range(last - len(keys) + 1, last + 1)

    def settle_sole(self, keys: Mapping[int, str], expires: float | None, author: Author) -> list[str]:
        standing = "FROM claim WHERE id IN (SELECT value FROM json_each(?1))"
        given = (to_json(list(keys)), expires, clock.now(), author.run)
        db.run(
            f"""INSERT INTO entry (collection, key, size, expires, modified, run, value)
            SELECT collection, key, length(CAST(key || value AS BLOB)), ?2, ?3, ?4, value {standing}
            ON CONFLICT (collection, key)
            DO UPDATE SET size = excluded.size, expires = ?2, modified = ?3, run = ?4, value = excluded.value""",
            given,
        )
        db.run(f"{_RECORD} SELECT collection, key, ?3, ?4, ?5, NULL, NULL, value, ?2 {standing}", (*given, author.node))
        stood = [key for (key,) in db.run(f"SELECT key {standing}", given[:1])]
        db.run(f"DELETE {standing}", given[:1])
        return stood

    def drop_claim(self, key: str, number: int) -> bool:
        return db.run("DELETE FROM claim WHERE id = ?", (number,)).rowcount > 0

    def void_claims(self, key: str, older_than: int) -> None:
        db.run("DELETE FROM claim WHERE collection = ? AND key = ? AND id < ?", (self._id, key, older_than))


def _version(entry: Entry | None) -> tuple[str | None, float | None]:
    return (entry.text, entry.expires) if entry else (None, None)
