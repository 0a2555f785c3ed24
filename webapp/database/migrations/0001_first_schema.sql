-- Times are seconds since 1970. JSON is kept as TEXT, since a column declared JSON rounds big integers.
-- Long columns come last, so that reading the others never walks a row's overflow pages.

CREATE TABLE workflow (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    enabled INTEGER NOT NULL,
    deleted INTEGER NOT NULL,  -- the row stays, to name the memory and runs that it left
    modified REAL NOT NULL,
    document TEXT NOT NULL
);
CREATE UNIQUE INDEX workflow_name ON workflow (name) WHERE NOT deleted;

CREATE TABLE edit (
    id INTEGER PRIMARY KEY,
    workflow TEXT NOT NULL,
    undone INTEGER NOT NULL,
    document TEXT NOT NULL
);
CREATE INDEX edit_workflow ON edit (workflow, undone);

CREATE TABLE instance (name TEXT PRIMARY KEY);
INSERT INTO instance VALUES ('default');

CREATE TABLE preference (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE owner (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL,
    holder TEXT NOT NULL,  -- the workflow or session, for scopes that have one
    instance TEXT NOT NULL,
    entries INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (scope, holder, instance)
);

CREATE TABLE collection (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner INTEGER NOT NULL,
    name TEXT NOT NULL,
    entries INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (owner, name)
);

CREATE TABLE entry (
    id INTEGER PRIMARY KEY,
    collection INTEGER NOT NULL,
    key TEXT NOT NULL,
    size INTEGER NOT NULL,
    expires REAL,
    modified REAL NOT NULL,
    run INTEGER,
    value TEXT NOT NULL,
    UNIQUE (collection, key)
);
CREATE INDEX entry_expiry ON entry (expires, collection) WHERE expires IS NOT NULL;

CREATE TRIGGER entry_added AFTER INSERT ON entry BEGIN
    UPDATE collection SET entries = entries + 1, bytes = bytes + new.size WHERE id = new.collection;
END;
CREATE TRIGGER entry_resized AFTER UPDATE OF size ON entry WHEN new.size != old.size BEGIN
    UPDATE collection SET bytes = bytes + new.size - old.size WHERE id = new.collection;
END;
CREATE TRIGGER entry_removed AFTER DELETE ON entry BEGIN
    UPDATE collection SET entries = entries - 1, bytes = bytes - old.size WHERE id = old.collection;
END;
CREATE TRIGGER collection_counted AFTER UPDATE OF entries, bytes ON collection BEGIN
    UPDATE owner SET entries = entries + new.entries - old.entries, bytes = bytes + new.bytes - old.bytes
    WHERE id = new.owner;
END;

CREATE TABLE change (
    id INTEGER PRIMARY KEY,
    collection INTEGER NOT NULL,
    key TEXT NOT NULL,
    time REAL NOT NULL,
    run INTEGER,  -- NULL for a change made by hand
    node TEXT NOT NULL,
    before_expires REAL,
    after_expires REAL,
    before TEXT,  -- NULL where there was no entry
    after TEXT
);
CREATE INDEX change_entry ON change (collection, key);
CREATE INDEX change_run ON change (run);

CREATE TABLE claim (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused: it tells an older claim from a newer
    collection INTEGER NOT NULL,
    key TEXT NOT NULL,
    process TEXT NOT NULL,
    run INTEGER,
    value TEXT  -- NULL: the entry is to be deleted
);
CREATE INDEX claim_entry ON claim (collection, key);

CREATE TABLE run (
    id INTEGER PRIMARY KEY,  -- grows with the time of the start
    workflow TEXT NOT NULL,
    instance TEXT NOT NULL,
    status TEXT NOT NULL,
    source TEXT NOT NULL,
    trigger TEXT NOT NULL,
    dry INTEGER NOT NULL,
    process TEXT NOT NULL,
    started REAL NOT NULL,
    seconds REAL,
    undone INTEGER NOT NULL DEFAULT 0,
    message TEXT NOT NULL,
    touched TEXT NOT NULL,  -- the collections that it read or wrote
    input TEXT  -- NULL if too large to keep
);
CREATE INDEX run_workflow ON run (workflow);
CREATE INDEX run_unsuccessful ON run (status) WHERE status != 'success';

CREATE TABLE step (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    number INTEGER NOT NULL,
    workflow TEXT NOT NULL,  -- not the run's, inside a Sub Flow
    node TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (run, number)
);

CREATE TABLE notice (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    read INTEGER NOT NULL,
    workflow TEXT NOT NULL,
    run INTEGER,
    title TEXT NOT NULL,
    message TEXT NOT NULL
);
CREATE INDEX notice_unread ON notice (read) WHERE NOT read
