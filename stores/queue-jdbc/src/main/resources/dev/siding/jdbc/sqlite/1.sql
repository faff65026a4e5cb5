-- Format 1 of Siding's tables. Run it in one transaction.
-- Times are microseconds since 1970.

CREATE TABLE siding_jobs (
  id integer PRIMARY KEY,
  at integer NOT NULL,
  pushed integer NOT NULL,
  due integer NOT NULL,
  started integer NOT NULL DEFAULT 0,
  worker integer NOT NULL DEFAULT 0,
  rank integer NOT NULL,
  priority integer NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  claim integer NOT NULL DEFAULT 0,
  version integer NOT NULL DEFAULT 0,
  state integer NOT NULL,
  queue text NOT NULL,
  type text NOT NULL,
  options text,
  notes text,
  payload text NOT NULL
);

-- Every index ends in the id by itself, but naming it lets a search compare against it.
CREATE INDEX siding_jobs_line ON siding_jobs (state, queue, rank, at, id);

CREATE TABLE siding_keys (
  name text PRIMARY KEY,
  counter integer NOT NULL,
  stamp integer NOT NULL,
  detail text NOT NULL
) WITHOUT ROWID;

CREATE TABLE siding_links (
  name text NOT NULL,
  place integer NOT NULL,
  id integer NOT NULL,
  PRIMARY KEY (name, place, id)
) WITHOUT ROWID;

CREATE TABLE siding_format (
  version integer NOT NULL,
  last_block integer NOT NULL
);

INSERT INTO siding_format VALUES (1, 0);
