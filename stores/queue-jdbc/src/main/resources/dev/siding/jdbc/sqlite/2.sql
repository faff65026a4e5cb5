-- Makes format 2 of Siding's tables from format 1. Run it in one transaction.

CREATE TABLE siding_records (
  job integer NOT NULL,
  kind text NOT NULL,
  name text NOT NULL,
  fields text NOT NULL,
  PRIMARY KEY (job, kind, name)
);

UPDATE siding_format SET version = 2;
