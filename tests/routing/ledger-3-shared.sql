-- A ledger of version 3 that docroute.toml and staff.toml wrote together.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE workspace (
    home TEXT NOT NULL,
    state TEXT NOT NULL
);
INSERT INTO workspace VALUES('/srv/mailroom','/srv/mailroom/.docroute');
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    command TEXT NOT NULL
);
INSERT INTO runs VALUES(1,'2027-01-08T16:08:43.305784+00:00','watch');
INSERT INTO runs VALUES(2,'2027-01-08T16:08:47.768954+00:00','watch');
INSERT INTO runs VALUES(3,'2027-01-08T16:08:49.897113+00:00','route');
INSERT INTO runs VALUES(4,'2027-01-08T16:08:50.579609+00:00','undo');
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
INSERT INTO entries VALUES(1,1,'2027-01-08T16:08:43.315032+00:00','watch','unknown','staff/dismissal.pdf','0:0:644','staff/dismissal.pdf','2027-01-08T16:08:25.158808+00:00','staff','review','386ed6a90fea949ef5661c12a7b8d6aa9e732c557586f7967d8db146411eab75',1,'unknown',NULL,0.0,'no-match','no known logo was found',NULL,NULL,NULL,'1cdd9c41bb65',NULL,1);
INSERT INTO entries VALUES(2,1,'2027-01-08T16:08:44.413325+00:00','watch','filed','staff/salary.pdf','0:0:644','staff/salary.pdf','2027-01-08T16:08:25.159011+00:00','staff','review','d53d375792964c95e71ef6b0124f2dc365e62c6377dcf8e463fed76ad43e1906',1,'identified','kestrel-freight',0.99999999999999189537,NULL,NULL,'kestrel-freight/logo.png',1,'{"to": "personnel"}','1cdd9c41bb65',NULL,0);
INSERT INTO entries VALUES(3,2,'2027-01-08T16:08:47.774033+00:00','watch','filed','inbox/invoice.tif','0:0:644','inbox/invoice.tif','2027-01-08T16:08:45.915759+00:00','inbox','review','d391eb4b37d0a69d2edb52fc3085633da1bdb2705ee04b16b2c7ef5aab99d4e4',1,'identified','alder-timber',0.99999999999999544808,NULL,NULL,'alder-timber/logo.png',1,'{"to": "out/{sender}"}','1cdd9c41bb65',NULL,1);
INSERT INTO entries VALUES(4,3,'2027-01-08T16:08:49.927704+00:00','copy','filed','archive/pension.pdf','0:0:644','archive/pension.pdf','2027-01-08T16:08:49.894670+00:00',NULL,'review','03bb33c68f61a734b54b79f879a6d89e3ab10dd15172f2e4750302f602cb9001',2,'identified','tidewell-bank',0.99999999999999600319,NULL,NULL,'tidewell-bank/logo.png',1,'{"to": "personnel"}','1cdd9c41bb65',NULL,1);
INSERT INTO entries VALUES(5,4,'2027-01-08T16:08:50.615735+00:00','undo','undone','personnel/salary.pdf','0:0:644','staff/salary.pdf','2027-01-08T16:08:25.159011+00:00','staff','review','d53d375792964c95e71ef6b0124f2dc365e62c6377dcf8e463fed76ad43e1906',1,'identified','kestrel-freight',0.99999999999999189537,'undone','it had been delivered as personnel/salary.pdf','kestrel-freight/logo.png',1,'{"to": "personnel"}','1cdd9c41bb65',2,1);
CREATE TABLE files (
    entry INTEGER NOT NULL REFERENCES entries,
    role TEXT NOT NULL,
    path TEXT NOT NULL,
    folded_path TEXT NOT NULL,
    sha256 TEXT NOT NULL
);
INSERT INTO files VALUES(1,'document','review/unknown/dismissal.pdf','review/unknown/dismissal.pdf','386ed6a90fea949ef5661c12a7b8d6aa9e732c557586f7967d8db146411eab75');
INSERT INTO files VALUES(1,'note','review/unknown/dismissal.pdf.reason.txt','review/unknown/dismissal.pdf.reason.txt','4476223c5451bfa1c05fb32fdc8d4ac7c7c9c58cb1745bc7ff00ad6283c76e05');
INSERT INTO files VALUES(2,'document','personnel/salary.pdf','personnel/salary.pdf','d53d375792964c95e71ef6b0124f2dc365e62c6377dcf8e463fed76ad43e1906');
INSERT INTO files VALUES(3,'document','out/alder-timber/invoice.tif','out/alder-timber/invoice.tif','d391eb4b37d0a69d2edb52fc3085633da1bdb2705ee04b16b2c7ef5aab99d4e4');
INSERT INTO files VALUES(4,'document','personnel/pension.pdf','personnel/pension.pdf','03bb33c68f61a734b54b79f879a6d89e3ab10dd15172f2e4750302f602cb9001');
INSERT INTO files VALUES(5,'document','review/undone/salary.pdf','review/undone/salary.pdf','d53d375792964c95e71ef6b0124f2dc365e62c6377dcf8e463fed76ad43e1906');
INSERT INTO files VALUES(5,'note','review/undone/salary.pdf.reason.txt','review/undone/salary.pdf.reason.txt','b08a870f8c4901f4d319cb48208d45d72c54a13990e3addf6af66b042d4e4886');
CREATE TABLE journal (
    token TEXT PRIMARY KEY,
    transfer TEXT NOT NULL
);
CREATE TABLE mounts (
    point TEXT PRIMARY KEY,
    kind TEXT NOT NULL
);
INSERT INTO mounts VALUES('/','ext4');
CREATE TABLE deeds (
    run INTEGER PRIMARY KEY REFERENCES runs,
    summary TEXT NOT NULL,
    after INTEGER NOT NULL, -- the last entry before it
    edits TEXT NOT NULL,
    is_undone INTEGER NOT NULL
);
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
CREATE INDEX entries_by_content ON entries (sha256) WHERE is_current AND outcome != 'duplicate';
CREATE INDEX entries_by_origin ON entries (origin, sha256);
CREATE INDEX entries_by_previous ON entries (previous) WHERE previous IS NOT NULL;
CREATE INDEX entries_by_run ON entries (run);
CREATE INDEX files_by_entry ON files (entry);
CREATE INDEX files_by_path ON files (folded_path);
CREATE INDEX dispatches_by_entry ON dispatches (entry);
CREATE INDEX dispatches_open ON dispatches (destination, due)
WHERE state NOT IN ('done', 'cancelled');
CREATE INDEX dispatches_cancelled ON dispatches (sha256) WHERE state = 'cancelled';
CREATE INDEX dispatches_to_clear ON dispatches (entry) WHERE state = 'done' AND parcel IS NOT NULL;
COMMIT;
PRAGMA user_version = 3;
