-- The names of the tables are qualified with their schema at start-up.
-- The second number of an advisory lock is a stripe of keys or, if negative, a block of ids.

-- name: describe
SELECT pg_backend_pid(), current_setting('server_encoding'), current_setting('server_version_num')

-- name: search-path
SELECT current_setting('search_path') AS path, current_schema() AS first, current_user AS role, (
  SELECT nspname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE relname = 'siding_format' AND nspname = ANY (current_schemas(false))
  ORDER BY array_position(current_schemas(false), nspname) LIMIT 1
) AS with_tables

-- name: has-tables
-- Unlike a lookup by name, this sees tables made while the transaction waited for its lock.
SELECT 1 FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relname = 'siding_format' AND nspname = ?

-- name: has-schema
SELECT 1 FROM pg_namespace WHERE nspname = ?

-- name: use-schema
-- For the scripts that make the tables, which name no schema.
SELECT set_config('search_path', ?, true)

-- name: has-identity
SELECT 1 FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
  JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE attname = 'identity' AND relname = 'siding_format' AND nspname = ?

-- name: identity
-- A copy has the same identity, but is in another database or was restored into another table.
SELECT concat_ws('/', identity, current_database(), tableoid) FROM siding_format

-- name: lock-offset
SELECT lock_offset FROM siding_format

-- name: read-only
SELECT current_setting('transaction_read_only')::boolean

-- name: lock-schema
SELECT set_config('lock_timeout', '60s', true), pg_advisory_xact_lock(126892050673255)

-- name: plan
-- A queue's statistics are always stale, so the planner is left only the plans that scale.
-- The settings end with the transaction, and so cannot leak through a pool.
SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
  set_config('enable_sort', 'off', true), set_config('jit', 'off', true),
  set_config('plan_cache_mode', 'force_generic_plan', true), set_config('lock_timeout', '1s', true)

-- name: begin-insert
-- With no limit the server would go on waiting, and keep its connection, after the client gave up.
-- Nobody waits for the lock. It shows in "inserting" until the rows can be seen, or never will be.
SELECT set_config('lock_timeout', '1s', true), pg_advisory_xact_lock_shared(1936286825, ?)

-- name: inserting
SELECT virtualtransaction FROM pg_locks
WHERE locktype = 'advisory' AND classid = 1936286825 AND objid = ?::int::oid AND objsubid = 2
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())

-- name: begin
BEGIN ISOLATION LEVEL READ COMMITTED

-- name: limit-waits
-- A frozen process must not keep its locks for longer than its lease.
SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint,
  set_config('idle_in_transaction_session_timeout', ?, true)

-- name: now
SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint

-- name: insert
-- The first parameter is 1 to add the server's time to the rows' times, or else 0.
INSERT INTO siding_jobs (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)
SELECT id, state, rank, at + shift, pushed + shift, due + shift, priority, queue, type, payload, options, notes
FROM (SELECT ? * (extract(epoch FROM statement_timestamp()) * 1000000)::bigint AS shift OFFSET 0) AS clock,
  unnest(?::bigint[], ?::int[], ?::int[], ?::bigint[], ?::bigint[], ?::bigint[], ?::int[],
    ?::text[], ?::text[], ?::text[], ?::text[], ?::text[])
  AS new (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)

-- name: append-one
INSERT INTO siding_jobs (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)
SELECT ?, ?, ?, ? + now, ? + now, ? + now, ?, ?, ?, ?, ?::text, ?::text
FROM (SELECT (date_part('epoch', statement_timestamp()) * 1000000)::bigint AS now) AS clock

-- name: row-security
SELECT row_security_active(?::text)

-- name: copy
COPY siding_jobs (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)
FROM STDIN (FORMAT binary)

-- name: claim
-- ARRAY() runs its query once, whatever the plan, so the limit holds.
-- A job may have been pushed since this transaction read the time.
UPDATE siding_jobs
SET state = 3, rank = 0, at = ?, started = greatest(?, pushed), worker = ?,
  claim = version + 1, version = version + 1
WHERE ctid = ANY (ARRAY(
  SELECT tid FROM (
    SELECT tid, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS size_before FROM (
      SELECT ctid AS tid, octet_length(payload) AS size FROM siding_jobs
      WHERE state = 2 AND queue = ? AND (rank, at, id) >= (?, ?, ?) AND state >= 0
      ORDER BY rank, at, id LIMIT ? FOR UPDATE SKIP LOCKED
    ) AS front
  ) AS sized WHERE size_before < ?
))
RETURNING id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, payload, queue, priority, options

-- name: apply
-- ANY cannot drive a hash or merge join, which leaves one index probe for each row.
UPDATE siding_jobs AS job
SET state = new.state, rank = new.rank, at = new.at, due = new.due, attempts = new.attempts,
  notes = new.notes, version = job.version + 1
FROM unnest(?::int[], ?::int[], ?::bigint[], ?::bigint[], ?::int[], ?::text[],
    ?::bigint[], ?::int[], ?::bigint[])
  AS new (state, rank, at, due, attempts, notes, id, version, worker)
WHERE job.id = ANY (ARRAY[new.id]) AND (job.version = new.version AND job.worker = new.worker) IS TRUE
RETURNING job.id

-- name: peek
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, octet_length(payload), queue, priority, options
FROM siding_jobs WHERE id = ANY (?) ORDER BY id

-- name: lock
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, octet_length(payload), queue, priority, options
FROM siding_jobs WHERE id = ANY (?) ORDER BY id FOR UPDATE

-- name: try-lock
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, octet_length(payload), queue, priority, options
FROM siding_jobs WHERE id = ANY (?) ORDER BY id FOR UPDATE SKIP LOCKED

-- name: page
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, substr(payload, 1, 16384), queue, priority, options
FROM siding_jobs
WHERE state = ? AND queue = ? AND (rank, at, id) > (?, ?, ?) AND state >= 0
ORDER BY rank, at, id LIMIT ?

-- name: page-backwards
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, substr(payload, 1, 16384), queue, priority, options
FROM siding_jobs
WHERE state = ? AND queue = ? AND (rank, at, id) < (?, ?, ?) AND state >= 0
ORDER BY rank DESC, at DESC, id DESC LIMIT ?

-- name: first
SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
  type, octet_length(payload), queue, priority, options
FROM siding_jobs WHERE state = ? AND queue = ? AND rank = 0 AND (at, id) > (?, ?) AND at <= ? AND state >= 0
ORDER BY at, id LIMIT ? FOR UPDATE SKIP LOCKED

-- name: versions
SELECT id, version FROM siding_jobs WHERE id = ANY (?)

-- name: delete
DELETE FROM siding_jobs WHERE id = ANY (?)

-- name: records
SELECT job, kind, name, fields FROM siding_records WHERE job = ANY (?) AND kind = ANY (?)

-- name: put-records
INSERT INTO siding_records (job, kind, name, fields)
SELECT * FROM unnest(?::bigint[], ?::text[], ?::text[], ?::text[])
ON CONFLICT (job, kind, name) DO UPDATE SET fields = excluded.fields

-- name: delete-records
DELETE FROM siding_records WHERE job = ANY (?)

-- name: peek-keys
SELECT name, counter, stamp, detail FROM siding_keys WHERE name = ANY (?)

-- name: put-keys
INSERT INTO siding_keys (name, counter, stamp, detail)
SELECT * FROM unnest(?::text[], ?::bigint[], ?::bigint[], ?::text[])
ON CONFLICT (name) DO UPDATE
SET counter = excluded.counter, stamp = excluded.stamp, detail = excluded.detail

-- name: delete-keys
DELETE FROM siding_keys WHERE name = ANY (?)

-- name: lock-stripes
-- Advisory locks need no row, and so leave no dead one. Keys share them, which bounds their number.
SELECT count(pg_advisory_xact_lock(1936286825, stripe)) FROM unnest(?::int[]) AS stripe

-- name: try-stripes
SELECT count(*) FROM unnest(?::int[]) AS stripe WHERE NOT pg_try_advisory_xact_lock(1936286825, stripe)

-- name: take-keys
-- Writing a key that exists locks it, and returns it as it was but for the mark in its stamp.
INSERT INTO siding_keys (name, counter, stamp, detail)
SELECT * FROM unnest(?::text[], ?::bigint[], ?::bigint[], ?::text[])
ON CONFLICT (name) DO UPDATE SET stamp = -1
RETURNING name, counter, stamp, detail

-- name: wait-briefly
-- Long enough for a transaction of Siding's own. One that takes longer is taken for a caller's.
SELECT set_config('lock_timeout', '10ms', true)

-- name: wait-as-usual
SET LOCAL lock_timeout = '1s'

-- name: drop-keys
DELETE FROM siding_keys WHERE ctid = ANY (ARRAY(
  SELECT found.tid FROM unnest(?::text[], ?::bigint[]) AS old (name, counter), LATERAL (
    SELECT ctid AS tid FROM siding_keys
    WHERE name = old.name AND counter = old.counter FOR UPDATE SKIP LOCKED
  ) AS found
))
RETURNING name

-- name: links
SELECT found.* FROM unnest(?::text[], ?::bigint[], ?::bigint[], ?::int[]) AS after (name, place, id, most),
LATERAL (
  SELECT name, place, id FROM siding_links
  WHERE name = after.name AND (place, id) > (after.place, after.id)
  ORDER BY place, id LIMIT after.most
) AS found

-- name: link
INSERT INTO siding_links (name, place, id)
SELECT * FROM unnest(?::text[], ?::bigint[], ?::bigint[]) ON CONFLICT DO NOTHING

-- name: unlink
DELETE FROM siding_links WHERE ctid = ANY (ARRAY(
  SELECT found.tid FROM unnest(?::text[], ?::bigint[], ?::bigint[]) AS old (name, place, id), LATERAL (
    SELECT ctid AS tid FROM siding_links
    WHERE name = old.name AND place = old.place AND id = old.id OFFSET 0
  ) AS found
))

-- name: renew
INSERT INTO siding_keys (name, counter, stamp, detail)
VALUES (?, ?, coalesce(nullif(?, 0), (extract(epoch FROM clock_timestamp()) * 1000000)::bigint), ?)
ON CONFLICT (name) DO UPDATE SET stamp = excluded.stamp, detail = excluded.detail
RETURNING stamp

-- name: survey
-- Hops through the index from one queue to the next. Keys come as state -1, and the time as -2.
WITH RECURSIVE head (state, queue, at) AS (
  SELECT state::int, ''::text COLLATE "C", 0::bigint FROM unnest(?::bigint[]) AS state
  UNION ALL
  SELECT head.state, next.queue, next.at FROM head, LATERAL (
    SELECT queue, at FROM siding_jobs
    WHERE state = head.state AND queue > head.queue AND state >= 0
    ORDER BY queue, rank, at, id LIMIT 1
  ) AS next
)
SELECT state, queue, 0, at, '' FROM head WHERE queue <> ''
UNION ALL
SELECT -1, name, counter, stamp, detail FROM siding_keys WHERE name >= ? AND name < ?
UNION ALL
SELECT -2, '', 0, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, ''

-- name: old-snapshots
-- Another user's session hides its times, but not how many transactions behind it is.
SELECT pid, concat_ws(', ', usename, nullif(application_name, '')),
  extract(epoch FROM clock_timestamp() - xact_start)::bigint
FROM pg_stat_activity
WHERE datname = current_database() AND coalesce(backend_xmin, backend_xid) IS NOT NULL AND usename IS NOT NULL
  AND (xact_start < clock_timestamp() - interval '1 minute' OR age(coalesce(backend_xmin, backend_xid)) > 10000)
ORDER BY xact_start LIMIT 3

-- name: waits-for-standby
SELECT 1 FROM pg_stat_activity
WHERE datname = current_database() AND wait_event = 'SyncRep'
  AND query_start < clock_timestamp() - interval '2 seconds' LIMIT 1

-- name: payload-start-in-bytes
-- In SQL_ASCII, substr counts bytes. This drops the last character, which may have been cut.
regexp_replace(substr(payload, 1, 65536), $$[\xC0-\xFF][\x80-\xBF]*\Z$$, '')

-- name: notify
SELECT pg_notify(?, ?)
