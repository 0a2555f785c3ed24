import shutil
import socket
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from tests.support.building import graph, line, node, wired
from tests.support.needs import need
from tests.support.postgres import PASSWORD, postgres_server
from tests.support.process import until
from webapp.database import preferences
from webapp.engine.run import Run
from webapp.nodes.outside.databases import sqlite
from webapp.nodes.outside.databases.address import describe
from webapp.nodes.outside.databases.session import Session

ENDLESS = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT {} FROM c"
_numbers = count()


class Shop:
    def __init__(self, address):
        self.address = address
        self.rows(
            "CREATE TABLE stock (id bigint PRIMARY KEY, name text); INSERT INTO stock VALUES (1, 'Lamp'), (2, 'Mat')"
        )

    def flow(self, query, **settings):
        return line(node("Query", "sql", database=self.address, query=query, **settings))

    def rows(self, query, input=None, **settings):
        return self.flow(query, **settings).output(input or {})

    @property
    def names(self):
        return [row["name"] for row in self.rows("SELECT name FROM stock ORDER BY id")]


@pytest.fixture(scope="module")
def server():
    with postgres_server() as address:
        yield address


@pytest.fixture
def postgres(server):
    name = f"shop{next(_numbers)}"
    line(node("Create", "sql", database=f"{server}/postgres", query=f"CREATE DATABASE {name}")).output()
    return Shop(f"{server}/{name}")


@pytest.fixture
def file(tmp_path):
    return Shop(str(tmp_path / "shop #1?.db"))


@pytest.fixture(params=["file", "postgres"])
def shop(request):
    return request.getfixturevalue(request.param)


def test_rows_become_items_and_a_statement_without_columns_passes_its_input_on(shop):
    items = [{"id": 2**62 + 1, "name": "Rug"}, {"id": 4}]
    assert shop.rows("INSERT INTO stock VALUES ({{ input.id }}, {{ input.name }})", items) == items
    assert shop.rows("SELECT * FROM stock WHERE id > 2 ORDER BY id") == [{"id": 4, "name": None}, items[0]]
    assert shop.rows("SELECT * FROM stock WHERE id = 9") == []
    assert shop.rows("DELETE FROM stock WHERE id = 1 RETURNING name") == [{"name": "Lamp"}]
    assert shop.rows("SELECT id, id FROM stock WHERE id = 2") == [{"id": 2, "id_2": 2}]


def test_every_way_to_give_a_value_finds_the_row(shop):
    for condition, parameters in [
        ("id = ? AND name = ?", ["{{ input.id }}", "Mat"]),
        ("name = $2 AND id = $1 AND id >= $1", [2, "Mat"]),
        ("id = :id AND name = :name AND name <> ':x?' -- :y ? {{ input.id }}", {"id": 2, "name": "Mat"}),
        ("id = :id", "{{ input }}"),
        ("id = ?", 2),
        ("id = {{ input.id }} AND name = ?", ["Mat"]),
        ("id = '{{ input.id }}' AND name LIKE '%{{ input.part }}%' /* ; */;", None),
        ("id IN ({{ [input.id, 9] }}) AND id NOT IN (?) AND NOT id in ( ? )", [[], []]),
        ("id = 2 AND coalesce(:gone, 'none') = 'none'", {"gone": "{{ input.gone }}"}),
    ]:
        found = shop.rows(f"SELECT name FROM stock WHERE {condition}", {"id": 2, "part": "at"}, parameters=parameters)
        assert found == [{"name": "Mat"}], condition


def test_data_never_becomes_sql(shop):
    name = "x'); DELETE FROM stock; -- ? :a $1 {{ 1 }} \\' é"
    shop.rows("INSERT INTO stock VALUES (3, {{ input.name }}), (4, 'it''s {{ input.name }}')", {"name": name})
    assert shop.names == ["Lamp", "Mat", name, f"it's {name}"]
    assert "never for SQL" in shop.flow("{{ input.name }}").problems[0].message
    assert "part of a name" in shop.flow('SELECT * FROM "{{ input.name }}"').failure({"name": "stock"})


def test_a_wrong_query_is_explained(shop):
    for query, parameters, cause in [
        ("SELECT * FROM stok", None, "stok"),
        ("SELECT $1, $2", [1], "has 1 value, but the query asks for 2"),
        ("SELECT 1", [1], "asks for 0"),
        ("SELECT :nmae", {"name": 1}, "Did you mean “name”"),
        ("SELECT $1", {"name": 1}, "give a list"),
        ("BEGIN; DELETE FROM stock", None, "Leave out BEGIN"),
        ("-- nothing", None, "no statement"),
        ("COPY stock TO STDOUT", None, "COPY"),
    ]:
        assert cause in shop.flow(query, parameters=parameters).failure()


def test_statements_succeed_or_fail_together_and_a_failure_spares_the_next_item(shop):
    query = "UPDATE stock SET name = name || '!' WHERE id = 2; INSERT INTO stock VALUES ({{ input.id }}, 'New')"
    insert = node("Insert", "sql", database=shop.address, query=query, next={"error": "Failed"})
    flow = graph(*wired(node("Start", "manual"), insert, node("Failed", "limit", count=9)))
    [failed] = flow.output([{"id": 1}, {"id": 3}])
    assert "unique" in failed["error"].lower()
    assert shop.names == ["Lamp", "Mat!", "New"]


def test_a_dry_run_reads_and_changes_nothing(shop):
    assert shop.flow("SELECT id FROM stock WHERE id = 1").output(dry=True) == [{"id": 1}]
    disguised = "WITH old AS (SELECT 1 AS id) DELETE FROM stock WHERE id IN (SELECT id FROM old) RETURNING id"
    for query in ("DROP TABLE stock", "SELECT 1; DELETE FROM stock", "VACUUM", disguised):
        outcome = shop.flow(query).run({"a": 1}, dry=True)
        assert (outcome.output, len(outcome.would)) == ([{"a": 1}], 1)
    assert shop.names == ["Lamp", "Mat"]
    assert shop.rows(disguised) == [{"id": 1}] and shop.rows("VACUUM") == [{}]
    assert shop.names == ["Mat"]


def test_a_query_is_stopped_at_the_limits(shop):
    preferences.update({"step_items": 1000, "read_mib": 1})
    assert "more than 1,000 rows" in shop.flow(ENDLESS.format("n")).failure()
    assert "more than 1 MiB" in shop.flow(ENDLESS.format(f"'{'x' * 5000}'")).failure()
    assert "more than 0.05 s" in shop.flow(ENDLESS.format("max(n)"), timeout=0.05).failure()


def test_cancel_stops_a_statement_and_undoes_the_query(shop, monkeypatch):
    begun, count_row = threading.Event(), Session.count_row
    monkeypatch.setattr(Session, "count_row", lambda *given: (begun.set(), count_row(*given)))
    run = Run(shop.flow(f"DELETE FROM stock RETURNING id; {ENDLESS.format('max(n)')}").plan)
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(run.execute)
        assert begun.wait(30)
        run.cancel()
        assert outcome.result(30).status == "cancelled"
    shop.rows("UPDATE stock SET name = 'Free' WHERE id = 1", timeout=20)  # it would wait for a statement still running
    assert shop.names == ["Free", "Mat"]


def test_sqlite_values_are_exact(file):
    row = file.rows("SELECT x'00ff' AS b, 1e999 AS far, 0.1 AS f, ? AS j, ? AS yes", parameters=[{"a": [1]}, True])
    assert row == [{"b": "AP8=", "far": "Infinity", "f": 0.1, "j": '{"a":[1]}', "yes": 1}]
    assert "too large for SQLite" in file.flow("SELECT {{ input.n }}").failure({"n": 2**63})


def test_a_sqlite_trigger_is_one_statement_and_a_table_can_be_described(file):
    file.rows(
        "CREATE TRIGGER loud AFTER INSERT ON stock BEGIN UPDATE stock SET name = upper(name); END;"
        "INSERT INTO stock VALUES (3, 'rug')"
    )
    assert file.names == ["LAMP", "MAT", "RUG"]
    assert [row["name"] for row in file.flow("PRAGMA table_info(stock)").output(dry=True)] == ["id", "name"]


@pytest.mark.parametrize("query", ["SELECT 1", "INSERT INTO stock VALUES (1)"])
def test_a_missing_file_is_an_error_and_is_not_made(tmp_path, query):
    assert "no database at" in line(node("Query", "sql", database=str(tmp_path / "x.db"), query=query)).failure()
    assert not (tmp_path / "x.db").exists()


def test_a_sqlite_address_and_a_file_that_is_no_database(tmp_path, file):
    for prefix in ("sqlite://", "sqlite:///"):
        assert line(node("Query", "sql", database=prefix + file.address, query="SELECT id FROM stock")).output()
    (tmp_path / "a.csv").write_text("id,name\n" * 100)
    flow = line(node("Query", "sql", database=str(tmp_path / "a.csv"), query="SELECT * FROM a"))
    assert "not a database" in flow.failure()


def test_the_data_folder_is_off_limits(file, data):
    own = data / "scrubjay.db"
    assert "own data folder" in line(node("Query", "sql", database=str(own), query="SELECT 1")).failure()
    for query in (
        f"ATTACH '{own}' AS x",
        f"ATTACH 'file:{own}' AS x",
        f"VACUUM INTO '{data}/x'",
        "ATTACH {{ input.p }} AS x",
    ):
        assert "own data folder" in file.flow(query).failure({"p": str(own)})
    file.rows(f"VACUUM INTO '{data.parent}/copy.db'")


def test_a_locked_file_is_tried_again_and_then_named(file, clock, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_SECONDS", 0)
    with closing(sqlite3.connect(file.address, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "locked by another program" in file.flow("SELECT * FROM stock").failure()
    assert len(clock.sleeps) == 2


def test_postgresql_values_are_exact(postgres):
    values = {
        "12345678901234567890123::numeric": 12345678901234567890123,
        "19.90::numeric": 19.9,
        "0.12345678901234567890::numeric": "0.12345678901234567890",
        "'NaN'::numeric": "NaN",
        "'-Infinity'::float8": "-Infinity",
        "'2024-03-01'::date": "2024-03-01",
        "'2024-03-01 10:00:00.000001'::timestamp": "2024-03-01T10:00:00.000001",
        "'2024-03-01 10:00+01'::timestamptz": "2024-03-01T09:00:00Z",
        "'1 month 2 hours'::interval": "P1MT2H",
        """'{"n": 12345678901234567890, "a": [null]}'::jsonb""": {"n": 12345678901234567890, "a": [None]},
        "'\\x00ff'::bytea": "AP8=",
        "ARRAY[1.5, NULL]": [1.5, None],
        "int4range(1, 3)": "[1,3)",
        "'00000000-0000-0000-0000-000000000001'::uuid": "00000000-0000-0000-0000-000000000001",
        """'{"a": 1}'::jsonb ? 'a'""": True,
        "$x$ ; :a ? $x$ || E'\\';'": " ; :a ? ';",
    }
    [row] = postgres.rows("SELECT " + ", ".join(values))
    assert list(row.values()) == list(values.values())


def test_postgresql_takes_a_list_as_an_array_or_as_json_as_the_column_needs(postgres):
    item = {"tags": ["a,b", 'c"', None], "lines": [{"n": 2**70}], "big": 2**70, "ok": False}
    postgres.rows("CREATE TABLE orders (tags text[], lines jsonb, big numeric, ok boolean)")
    query = "INSERT INTO orders VALUES (:tags, :lines, :big, :ok) RETURNING *"
    assert postgres.rows(query, item, parameters="{{ input }}") == [item]


def test_postgresql_itself_keeps_a_dry_run_from_writing_through_a_function(postgres):
    postgres.rows("CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS $$ DELETE FROM stock; SELECT 1 $$")
    assert postgres.flow("SELECT wipe()").run(dry=True).would and postgres.names
    assert postgres.rows("SELECT wipe()") == [{"wipe": 1}] and not postgres.names


def test_a_value_in_an_address_is_encoded(server):
    address = f"postgres://owner:{{{{ input.password }}}}@{server.rpartition('@')[2]}/postgres"
    assert line(node("Query", "sql", database=address, query="SELECT 1 AS a")).output({"password": PASSWORD})


def test_no_message_holds_the_password(server, clock):
    place = server.rpartition("@")[2]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address, cause in [
            (f"postgresql://owner:w0rd@{place}/postgres", "password authentication failed"),
            (f"postgresql://owner@{place}/postgres", "password"),
            (f"{server}/none", "does not exist"),
            (f"{server}/postgres?sslmode=require", "sslmode"),
            (f"postgresql://owner:w0rd@127.0.0.1:{closed.getsockname()[1]}/x", "cannot be reached"),
            (f"postgresql://owner:w0rd/x@{place}/postgres", "percent-encoded"),
            (f"postgresql://owner:w0rd#x@{place}/postgres", "percent-encoded"),
            (f"mysql://owner:w0rd@{place}/x", "mysql is not supported"),
            ("host=127.0.0.1 password=w0rd", "neither a path nor an address"),
        ]:
            message = line(node("Query", "sql", database=address, query="SELECT 1")).failure()
            assert cause in message and "w0rd" not in message + describe(address), address
    outcome = line(node("Query", "sql", database=f"{server}/postgres", query="DROP TABLE x")).run(dry=True)
    assert outcome.would and "w0rd" not in str(outcome.would)


def test_a_server_that_is_not_postgresql_is_named(clock):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def answer():
            with listener.accept()[0] as client:
                client.sendall(b"N!\0\0\0\4")
                while client.recv(100):
                    pass

        threading.Thread(target=answer, daemon=True).start()
        address = f"postgresql://owner@127.0.0.1:{listener.getsockname()[1]}/x"
        assert "PostgreSQL" in line(node("Query", "sql", database=address, query="SELECT 1", retries=0)).failure()


def test_a_servers_certificate_is_verified_when_the_address_asks():
    openssl = need(shutil.which("openssl"), "OpenSSL")
    with postgres_server() as server:

        def ask(query, options=""):
            return line(node("Query", "sql", database=f"{server}/postgres?{options}", query=query))

        folder = Path(ask("SHOW data_directory").output()[0]["data_directory"])
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            [openssl, *request.split(), "-keyout", "server.key", "-out", "server.crt"], cwd=folder, check=True
        )
        shutil.chown(folder / "server.key", folder.owner())
        with (folder / "postgresql.conf").open("a") as configuration:
            configuration.write("ssl = on\n")
        ask("SELECT pg_reload_conf()").output()
        is_secure = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        until(lambda: ask(is_secure).output()[0]["ssl"])
        assert ask(is_secure, f"sslmode=verify-full&sslrootcert={folder}/server.crt").output() == [{"ssl": True}]
        assert "No secure connection" in ask(is_secure, "sslmode=verify-full").failure()
        assert "is missing" in ask(is_secure, f"sslmode=verify-full&sslrootcert={folder}/none.crt").failure()


def test_rows_can_come_as_one_item_so_that_finding_none_goes_on(file):
    found = file.rows("SELECT name FROM stock WHERE id = {{ input.id }}", [{"id": 1}, {"id": 9}], together=True)
    assert found == [{"rows": [{"name": "Lamp"}], "count": 1}, {"rows": [], "count": 0}]


def test_postgresql_values_that_python_lacks_are_kept_as_text_or_refused(server):
    def query(text, address=f"{server}/postgres"):
        return line(node("Query", "sql", database=address, query=text))

    old = "SELECT '0044-03-15 BC'::timestamp a, '1800-01-01 00:00Z'::timestamptz b, ARRAY['10.0.0.1/8'::inet] c"
    assert query(old).output() == [{"a": "0044-03-15 00:00:00 BC", "b": "1800-01-01T00:00:00Z", "c": ["10.0.0.1/8"]}]
    assert "::text" in query("SELECT '[0:1]={1,2}'::int[]").failure()
    assert "Check the password" in query("SELECT 1", server.replace("@", "%07@")).failure()
