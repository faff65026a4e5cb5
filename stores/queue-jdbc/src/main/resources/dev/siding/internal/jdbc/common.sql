-- Statements that are the same in both dialects.
-- States: 0 scheduled, 1 blocked, 2 ready, 3 running, 4 succeeded, 5 dead, 6 cancelled.
-- "state >= 0" is what lets PostgreSQL use siding_jobs_line.

-- name: commit
COMMIT

-- name: rollback
ROLLBACK

-- name: format
SELECT version FROM siding_format

-- name: reserve-block
UPDATE siding_format
SET last_block = CASE WHEN last_block < ? THEN ? ELSE last_block + 1 END
RETURNING last_block

-- name: find
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, payload, queue, priority, options
FROM siding_jobs WHERE id = ?

-- name: front
SELECT rank, at, id FROM siding_jobs
WHERE state = 2 AND queue = ? AND state >= 0
ORDER BY rank, at, id LIMIT 1

-- name: count
SELECT count(*) FROM siding_jobs WHERE state = ? AND state >= 0

-- name: count-line
SELECT count(*) FROM (
  SELECT 1 FROM siding_jobs WHERE state = ? AND queue = ? AND state >= 0 LIMIT ?
) AS capped

-- name: held
SELECT worker, id FROM siding_jobs WHERE state = 3 AND state >= 0

-- name: keys
SELECT name, counter, stamp, detail FROM siding_keys
WHERE name >= ? AND name < ? AND name <> ? ORDER BY name LIMIT ?

-- name: list-links
SELECT name, place, id FROM siding_links
WHERE name = ? AND (place, id) > (?, ?) ORDER BY place, id LIMIT ?
