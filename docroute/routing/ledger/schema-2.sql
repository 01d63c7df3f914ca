-- What was done at the review desk, one run each. `edits` is a JSON list of the changes to the
-- rule file and the logos folder that have not been taken back.
CREATE TABLE deeds (
    run INTEGER PRIMARY KEY REFERENCES runs,
    summary TEXT NOT NULL,
    after INTEGER NOT NULL, -- the last entry before it
    edits TEXT NOT NULL,
    is_undone INTEGER NOT NULL
);
