-- The source of a delivery from an inbox, kept under a hidden name in case the scanner is still
-- writing to it. `token` is its transfer's. `expires` is in seconds since 1970. `warning` is set
-- when the source has grown and returns to the inbox at `source`, but its early copy stays out.
CREATE TABLE retained (
    token TEXT PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    source TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    expires REAL NOT NULL,
    warning TEXT
);
CREATE INDEX retained_by_source ON retained (source);

-- Directories that docroute created. `access` is the owner, group and mode that it gave them, and
-- `mode_mask` has the permission bits that any document in them may get, wherever it came from.
CREATE TABLE directories (
    path TEXT PRIMARY KEY,
    access TEXT NOT NULL,
    mode_mask INTEGER NOT NULL
);
