-- "links" is "list-links", run once for each list.
-- A transaction holds the whole file, so "lock" and "try-lock" are "peek".

-- name: describe
SELECT sqlite_version(), file, (SELECT synchronous FROM pragma_synchronous)
FROM pragma_database_list WHERE name = 'main'

-- name: databases
-- Unlike a query, this begins no read, after which a caller's transaction might be unable to write.
PRAGMA database_list

-- name: is-empty
SELECT NOT EXISTS (SELECT 1 FROM sqlite_schema)

-- name: use-wal
PRAGMA journal_mode = WAL

-- name: data-version
PRAGMA data_version

-- name: has-tables
SELECT 1 FROM sqlite_schema WHERE name = 'siding_format'

-- name: begin
BEGIN IMMEDIATE

-- name: insert
INSERT INTO siding_jobs (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)

-- name: insert-run
-- The three parameters at the end are repeated for each row.
INSERT INTO siding_jobs (state, rank, at, pushed, due, priority, queue, type, notes, id, payload, options)
SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, * FROM (VALUES (?, ?, ?))

-- name: ready
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, payload, queue, priority, options
FROM siding_jobs WHERE state = 2 AND queue = ? ORDER BY rank, at, id LIMIT ?

-- name: claim
-- Row by row, since a subquery or RETURNING would each cost a temporary table.
UPDATE siding_jobs
SET state = 3, rank = 0, at = ?, started = ?, worker = ?, claim = version + 1, version = version + 1
WHERE id = ?

-- name: apply
UPDATE siding_jobs
SET state = ?, rank = ?, at = ?, due = ?, attempts = ?, notes = ?, version = version + 1
WHERE id = ? AND version = ? AND worker = ?

-- name: peek
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, octet_length(payload), queue, priority, options
FROM siding_jobs WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id

-- name: page
-- Given (rank, at, id), SQLite would step over every job with that time, as those of one push have.
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, substr(payload, 1, 16384), queue, priority, options
FROM siding_jobs WHERE id IN (SELECT id FROM (
  SELECT rank, at, id FROM siding_jobs
  WHERE state = ?1 AND queue = ?2 AND rank = ?3 AND at = ?4 AND id > ?5
  UNION ALL
  SELECT rank, at, id FROM siding_jobs
  WHERE state = ?1 AND queue = ?2 AND (rank, at) >= (?3, ?4 + 1)
  ORDER BY rank, at, id LIMIT ?6))
ORDER BY rank, at, id

-- name: page-backwards
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, substr(payload, 1, 16384), queue, priority, options
FROM siding_jobs WHERE id IN (SELECT id FROM (
  SELECT rank, at, id FROM siding_jobs
  WHERE state = ?1 AND queue = ?2 AND rank = ?3 AND at = ?4 AND id < ?5
  UNION ALL
  SELECT rank, at, id FROM siding_jobs
  WHERE state = ?1 AND queue = ?2 AND (rank, at) <= (?3, ?4 - 1)
  ORDER BY rank DESC, at DESC, id DESC LIMIT ?6))
ORDER BY rank DESC, at DESC, id DESC

-- name: first
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, octet_length(payload), queue, priority, options
FROM siding_jobs WHERE state = ? AND queue = ? AND rank = 0 AND (at, id) > (?, ?) AND at <= ?
ORDER BY at, id LIMIT ?

-- name: versions
SELECT id, version FROM siding_jobs WHERE id IN (SELECT value FROM json_each(?))

-- name: delete
DELETE FROM siding_jobs WHERE id IN (SELECT value FROM json_each(?))

-- name: records
SELECT job, kind, name, fields FROM siding_records
WHERE job IN (SELECT value FROM json_each(?)) AND kind IN (SELECT value FROM json_each(?))

-- name: put-records
INSERT INTO siding_records (job, kind, name, fields) VALUES (?, ?, ?, ?)
ON CONFLICT (job, kind, name) DO UPDATE SET fields = excluded.fields

-- name: delete-records
DELETE FROM siding_records WHERE job IN (SELECT value FROM json_each(?))

-- name: peek-keys
SELECT name, counter, stamp, detail FROM siding_keys WHERE name IN (SELECT value FROM json_each(?))

-- name: put-keys
INSERT INTO siding_keys (name, counter, stamp, detail) VALUES (?, ?, ?, ?)
ON CONFLICT (name) DO UPDATE
SET counter = excluded.counter, stamp = excluded.stamp, detail = excluded.detail

-- name: delete-keys
DELETE FROM siding_keys WHERE name IN (SELECT value FROM json_each(?))

-- name: take-keys
INSERT INTO siding_keys (name, counter, stamp, detail) VALUES (?, ?, ?, ?)
ON CONFLICT (name) DO UPDATE SET stamp = -1
RETURNING name, counter, stamp, detail

-- name: drop-keys
DELETE FROM siding_keys WHERE name = ? AND counter = ? RETURNING name

-- name: link
INSERT INTO siding_links (name, place, id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING

-- name: unlink
DELETE FROM siding_links WHERE name = ? AND place = ? AND id = ?

-- name: renew
INSERT INTO siding_keys (name, counter, stamp, detail) VALUES (?, ?, ?, ?)
ON CONFLICT (name) DO UPDATE SET stamp = excluded.stamp, detail = excluded.detail
RETURNING stamp

-- name: survey
-- Hops through the index from one queue to the next. Keys come as state -1.
WITH RECURSIVE head (state, queue) AS (
  SELECT value, '' FROM json_each(?)
  UNION ALL
  SELECT state, (SELECT min(queue) FROM siding_jobs WHERE state = head.state AND queue > head.queue)
  FROM head WHERE queue IS NOT NULL
)
SELECT state, queue, 0, (
  SELECT at FROM siding_jobs WHERE state = head.state AND queue = head.queue
  ORDER BY rank, at LIMIT 1
), '' FROM head WHERE queue <> ''
UNION ALL
SELECT -1, name, counter, stamp, detail FROM siding_keys WHERE name >= ? AND name < ?
