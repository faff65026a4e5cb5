-- Makes format 2 of Siding's tables from format 1. Run it in one transaction.

-- The identity tells these tables from any others of the same names.
ALTER TABLE siding_format ADD COLUMN identity text NOT NULL DEFAULT '';

UPDATE siding_format SET identity = lower(hex(randomblob(16)));

UPDATE siding_format SET version = 2;
