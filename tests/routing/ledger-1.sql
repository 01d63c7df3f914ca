-- A ledger as schema version 1 wrote it, killed in mid-delivery. Never edit it.
BEGIN TRANSACTION;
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
INSERT INTO "entries" VALUES(1,1,'2027-01-04T12:40:44.106178+00:00','watch','filed',X'696E626F782F636166E92E706466','0:0:644',X'696E626F782F636166E92E706466','2027-01-04T12:40:44.090728+00:00','inbox','review','ff7772053abf7d817d6eec229a09e14f0d1552f1cb0aeedb2ac73784ac2d2e39',NULL,'identified','both',0.0,NULL,NULL,NULL,1,'{"sender": ["both"], "to": "out", "copy_to": ["copies/{sender}"]}','model',NULL,1);
INSERT INTO "entries" VALUES(2,2,'2027-01-04T12:40:44.115743+00:00','watch','unknown','inbox/b.pdf','0:0:644','inbox/b.pdf','2027-01-04T12:40:44.109554+00:00','inbox','review','6382b3cc881412b77bfcaeed026001c00d9e3025e66c20f6e7e92f079851462a',NULL,'unknown',NULL,0.0,'no-match','no logo',NULL,NULL,NULL,'model',NULL,1);
CREATE TABLE files (
    entry INTEGER NOT NULL REFERENCES entries,
    role TEXT NOT NULL,
    path TEXT NOT NULL,
    folded_path TEXT NOT NULL,
    sha256 TEXT NOT NULL
);
INSERT INTO "files" VALUES(1,'document','out/caf_.pdf','out/caf_.pdf','ff7772053abf7d817d6eec229a09e14f0d1552f1cb0aeedb2ac73784ac2d2e39');
INSERT INTO "files" VALUES(1,'copy','copies/both/caf_.pdf','copies/both/caf_.pdf','ff7772053abf7d817d6eec229a09e14f0d1552f1cb0aeedb2ac73784ac2d2e39');
INSERT INTO "files" VALUES(2,'document','review/unknown/b.pdf','review/unknown/b.pdf','6382b3cc881412b77bfcaeed026001c00d9e3025e66c20f6e7e92f079851462a');
INSERT INTO "files" VALUES(2,'note','review/unknown/b.pdf.reason.txt','review/unknown/b.pdf.reason.txt','1d6c7164156b81e75bcc57e764b512de3116997d223ab3b6be0faac485cecb86');
CREATE TABLE journal (
    token TEXT PRIMARY KEY,
    transfer TEXT NOT NULL
);
INSERT INTO "journal" VALUES('4e45e6cb481c40b190bd994a9821f3e1','{"entry": {"id": null, "run": 3, "time": null, "action": "watch", "outcome": "filed", "source": {"$path": "inbox/c.pdf"}, "access": "0:0:644", "origin": {"$path": "inbox/c.pdf"}, "received": "2027-01-04T12:40:44.118703+00:00", "inbox": {"$path": "inbox"}, "review": {"$path": "review"}, "sha256": "822b33ad87c148a0a20a5ba7cd5ebcaa68d36a18e7aad165554903f52ca82757", "page_count": null, "status": "identified", "sender": "acme", "confidence": 0.0, "reason": null, "message": null, "reference": null, "rule": 2, "rule_text": "{\"to\": \"out\"}", "model": "model", "previous": null, "is_current": true, "files": []}, "takes": [{"path": {"$path": "inbox/c.pdf"}, "sha256": "822b33ad87c148a0a20a5ba7cd5ebcaa68d36a18e7aad165554903f52ca82757", "stamp": {"size": 4, "modified_ns": 1799066444118616297, "inode": 2162678}}], "puts": [{"base": {"$path": "out"}, "folder": {"$path": "out"}, "stem": "c", "parts": [{"role": "document", "ending": ".pdf", "sha256": "822b33ad87c148a0a20a5ba7cd5ebcaa68d36a18e7aad165554903f52ca82757", "source": {"$path": "inbox/c.pdf"}, "text": null, "access": null}], "avoided": [".xml"], "number": 1}], "token": "4e45e6cb481c40b190bd994a9821f3e1", "phase": "publishing"}');
CREATE TABLE mounts (
    point TEXT PRIMARY KEY,
    kind TEXT NOT NULL
);
INSERT INTO "mounts" VALUES('/','ext4');
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    command TEXT NOT NULL
);
INSERT INTO "runs" VALUES(1,'2027-01-04T12:40:44.102285+00:00','test');
INSERT INTO "runs" VALUES(2,'2027-01-04T12:40:44.112493+00:00','test');
INSERT INTO "runs" VALUES(3,'2027-01-04T12:40:44.121341+00:00','test');
CREATE TABLE workspace (
    home TEXT NOT NULL,
    state TEXT NOT NULL
);
INSERT INTO "workspace" VALUES('/srv/mailroom','/srv/mailroom/.docroute');
CREATE INDEX entries_by_content ON entries (sha256) WHERE is_current AND outcome != 'duplicate';
CREATE INDEX entries_by_origin ON entries (origin, sha256);
CREATE INDEX entries_by_previous ON entries (previous) WHERE previous IS NOT NULL;
CREATE INDEX entries_by_run ON entries (run);
CREATE INDEX files_by_entry ON files (entry);
CREATE INDEX files_by_path ON files (folded_path);
COMMIT;
PRAGMA user_version = 1;
