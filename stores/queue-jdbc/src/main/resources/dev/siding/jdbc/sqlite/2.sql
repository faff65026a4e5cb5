-- Makes format 2 of Siding's tables from format 1. Run it in one transaction.

CREATE TABLE siding_records (
  job integer NOT NULL,
  kind text NOT NULL,
  name text NOT NULL,
  fields text NOT NULL,
  PRIMARY KEY (job, kind, name)
);

-- A payload that is larger than a page stands here, and its job's is empty. SQLite writes a whole
-- row again to change any of it.
CREATE TABLE siding_payloads (
  job integer PRIMARY KEY,
  payload text NOT NULL
);

CREATE TRIGGER payloads_go_with_their_jobs AFTER DELETE ON siding_jobs WHEN old.payload = ''
BEGIN DELETE FROM siding_payloads WHERE job = old.id; END;

-- The next process to start moves the jobs' errors and steps there, and then removes this key.
INSERT INTO siding_keys (name, counter, stamp, detail)
SELECT 'migration', 0, 0, '' FROM siding_format WHERE last_block > 0;

-- A worker of format 1 would not see those steps. With no lease, it claims nothing.
CREATE TRIGGER workers_need_format_2 BEFORE INSERT ON siding_keys
WHEN new.name GLOB 'worker/*' AND new.detail NOT GLOB 'v2 *'
BEGIN SELECT RAISE(ABORT, 'These tables are in format 2. Upgrade Siding.'); END;

UPDATE siding_format SET version = 2;
