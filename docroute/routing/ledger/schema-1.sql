-- Times are ISO 8601 in UTC. A path is relative to the workspace's home if it lies in it.
-- Text that is not valid Unicode, such as an odd file name, is stored as a BLOB of its bytes.

-- One row: the rule file's folder and the state folder when the ledger was last found moved.
CREATE TABLE workspace (
    home TEXT NOT NULL,
    state TEXT NOT NULL
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    command TEXT NOT NULL
);

CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    time TEXT NOT NULL,
    action TEXT NOT NULL,
    outcome TEXT NOT NULL,
    source TEXT NOT NULL,
    access TEXT,
    origin TEXT NOT NULL,
    received TEXT NOT NULL,
    inbox TEXT,
    review TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    page_count INTEGER,
    status TEXT NOT NULL,
    sender TEXT,
    confidence REAL NOT NULL,
    reason TEXT,
    message TEXT,
    reference TEXT,
    rule INTEGER,
    rule_text TEXT,
    model TEXT NOT NULL,
    previous INTEGER REFERENCES entries,
    is_current INTEGER NOT NULL
);
CREATE INDEX entries_by_content ON entries (sha256) WHERE is_current AND outcome != 'duplicate';
CREATE INDEX entries_by_origin ON entries (origin, sha256);
CREATE INDEX entries_by_previous ON entries (previous) WHERE previous IS NOT NULL;
CREATE INDEX entries_by_run ON entries (run);

CREATE TABLE files (
    entry INTEGER NOT NULL REFERENCES entries,
    role TEXT NOT NULL,
    path TEXT NOT NULL,
    folded_path TEXT NOT NULL,
    sha256 TEXT NOT NULL
);
CREATE INDEX files_by_entry ON files (entry);
CREATE INDEX files_by_path ON files (folded_path);

-- Transfers that have begun and not ended, as JSON.
CREATE TABLE journal (
    token TEXT PRIMARY KEY,
    transfer TEXT NOT NULL
);

-- Mount points that documents have been taken from or put on, with their file systems.
CREATE TABLE mounts (
    point TEXT PRIMARY KEY,
    kind TEXT NOT NULL
);
