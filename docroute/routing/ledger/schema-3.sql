-- One document for one destination. `options` are the rule's and `notes` the destination's own,
-- both as JSON. `parcel` is the file in the outbox, until it is removed. `message` is the receipt,
-- or why there is none yet. `due` is in seconds since 1970.
CREATE TABLE dispatches (
    id TEXT NOT NULL UNIQUE,
    entry INTEGER NOT NULL REFERENCES entries,
    sha256 TEXT NOT NULL,
    destination TEXT NOT NULL,
    options TEXT NOT NULL,
    name TEXT NOT NULL,
    stores INTEGER NOT NULL,
    parcel TEXT,
    state TEXT NOT NULL,
    notes TEXT NOT NULL,
    message TEXT,
    attempts INTEGER NOT NULL,
    due REAL NOT NULL
);
CREATE INDEX dispatches_by_entry ON dispatches (entry);
CREATE INDEX dispatches_open ON dispatches (destination, due)
WHERE state NOT IN ('done', 'cancelled');
CREATE INDEX dispatches_cancelled ON dispatches (sha256) WHERE state = 'cancelled';
CREATE INDEX dispatches_to_clear ON dispatches (entry) WHERE state = 'done' AND parcel IS NOT NULL;
