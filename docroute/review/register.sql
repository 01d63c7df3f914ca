-- All of this is worked out from the ledger and the waiting documents, so it can be deleted.

-- One row: the last entry and the last run that have been read. The entry's time tells one ledger
-- from another.
CREATE TABLE followed (entry INTEGER NOT NULL, time TEXT, run INTEGER NOT NULL);
INSERT INTO followed VALUES (0, NULL, 0);

-- `bunch` is shared by documents with the same logo. `edition` names the rules and logos that its
-- dossier was made by, and `is_match` says that they would now file it.
CREATE TABLE waiting (
    entry INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    bunch TEXT,
    edition TEXT,
    is_match INTEGER NOT NULL DEFAULT 0,
    is_gone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE dossiers (
    entry INTEGER PRIMARY KEY REFERENCES waiting ON DELETE CASCADE,
    dossier TEXT NOT NULL
);

-- The first copy that was seen of each unknown logo.
CREATE TABLE designs (id INTEGER PRIMARY KEY, crop BLOB NOT NULL, histogram BLOB NOT NULL);

CREATE TABLE hours (hour TEXT PRIMARY KEY, arrived INTEGER, filed INTEGER) WITHOUT ROWID;
CREATE TABLE senders (sender TEXT PRIMARY KEY, filed INTEGER) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5 (
    names, outcome, content = '', columnsize = 0, tokenize = 'trigram'
);
