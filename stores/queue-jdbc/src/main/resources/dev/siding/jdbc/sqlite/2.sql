-- Makes format 2 of Siding's tables from format 1. Run it in one transaction.

UPDATE siding_format SET version = 2;
