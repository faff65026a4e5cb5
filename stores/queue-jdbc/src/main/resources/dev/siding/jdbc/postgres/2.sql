-- Makes format 2 of Siding's tables from format 1. Run it in one transaction.

-- Pushes wait while this waits for a table, so it gives up soon. Run it again if it does.
SET LOCAL lock_timeout = '200ms';

-- The identity tells these tables from any others of the same names.
-- Logical replication refuses to update a table with no primary key, so that comes first.
ALTER TABLE siding_format
  ADD COLUMN identity uuid NOT NULL DEFAULT gen_random_uuid() PRIMARY KEY,
  ADD COLUMN lock_offset integer NOT NULL DEFAULT 0;

-- New tables get advisory locks of their own. Those in use keep the ones that processes now take.
UPDATE siding_format SET lock_offset = 256 * (1 + floor(random() * 8000000)) WHERE last_block = 0;

CREATE TABLE siding_records (
  job bigint NOT NULL,
  kind text COLLATE "C" NOT NULL,
  name text COLLATE "C" NOT NULL,
  fields text NOT NULL,
  PRIMARY KEY (job, kind, name)
) WITH (fillfactor = 90, autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 50000);

-- The next process to start moves the jobs' errors and steps there, and then removes this key.
INSERT INTO siding_keys (name, counter, stamp, detail)
SELECT 'migration', 0, 0, '' FROM siding_format WHERE last_block > 0;

-- A worker of format 1 would not see those steps. With no lease, it claims nothing.
ALTER TABLE siding_keys ADD CONSTRAINT workers_need_format_2
  CHECK (name NOT LIKE 'worker/%' OR detail LIKE 'v2 %') NOT VALID;

UPDATE siding_format SET version = 2;
