-- Format 1 of Siding's tables. Run it in one transaction.
-- Times are microseconds since 1970.

CREATE TABLE siding_jobs (
  id bigint PRIMARY KEY,
  at bigint NOT NULL,
  pushed bigint NOT NULL,
  due bigint NOT NULL,
  started bigint NOT NULL DEFAULT 0,
  worker bigint NOT NULL DEFAULT 0,
  rank integer NOT NULL,
  priority integer NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  claim integer NOT NULL DEFAULT 0,
  version integer NOT NULL DEFAULT 0,
  state integer NOT NULL,
  queue text COLLATE "C" NOT NULL,
  type text NOT NULL,
  payload text NOT NULL,
  options text,
  notes text
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 50000);

-- The condition is always true. It keeps the planner from using this index to look for an id,
-- which it would do when it believes that the table is empty.
CREATE INDEX siding_jobs_line ON siding_jobs (state, queue, rank, at, id) WHERE state >= 0;

CREATE TABLE siding_keys (
  name text COLLATE "C" PRIMARY KEY,
  counter bigint NOT NULL,
  stamp bigint NOT NULL,
  detail text NOT NULL
) WITH (fillfactor = 70);

CREATE TABLE siding_links (
  name text COLLATE "C" NOT NULL,
  place bigint NOT NULL,
  id bigint NOT NULL,
  PRIMARY KEY (name, place, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 50000);

CREATE TABLE siding_format (
  version integer NOT NULL,
  last_block bigint NOT NULL
);

INSERT INTO siding_format VALUES (1, 0);
