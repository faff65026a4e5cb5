-- Storage operations only. Each call does a bounded amount of work.
-- ARGV is the key prefix, the operation, and that operation's arguments.
--
-- A row's text begins with fields of fixed width, in hex:
--   1-8 version, 9-24 worker (together, its fence), 25 state, 26-33 rank, 34-49 time,
--   50-65 started, 66-73 claim, and from 74 its queue, up to a line break.
-- A partition, a queue's rows in one state, is the sorted set 'line:STATE:QUEUE'. Its members are
-- rank, time and id, all with score 0, and so in byte order.

local prefix = ARGV[1]
local JOBS, PAYLOADS = prefix .. 'jobs', prefix .. 'payloads'
local ENTRIES, STRIPES = prefix .. 'links', prefix .. 'locks'
local KEYS_, NAMES, FORMAT = prefix .. 'keys', prefix .. 'key-names', prefix .. 'format'
-- Followed by a job's id, the hash of its records.
local RECORDS = prefix .. 'records:'
-- While COMMIT_LOCK exists, only its holder commits.
-- While PUBLISHED does, a staged commit is being applied.
local COMMIT_LOCK, PUBLISHED = prefix .. 'gate', prefix .. 'published'
local COMMIT_LOCK_MILLIS, STAGED_MILLIS = 2000, 600000

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

-- Lua can unpack only so many values at once.
local function bulk(command, key, values)
  local replies = {}
  for first = 1, #values, 1000 do
    local reply = redis.call(command, key, unpack(values, first, math.min(first + 999, #values)))
    if type(reply) == 'table' then
      for i = 1, #reply do replies[#replies + 1] = reply[i] end
    end
  end
  return replies
end

local function add(list, a, b)
  list[#list + 1] = a
  list[#list + 1] = b
end

local function slice(first, last)
  local values = {}
  for i = first, last or #ARGV do values[#values + 1] = ARGV[i] end
  return values
end

local function partition_of(text)
  return text:sub(25, 25) .. ':' .. text:sub(74, text:find('\n', 74, true) - 1)
end

local function group(groups, name)
  groups[name] = groups[name] or {}
  return groups[name]
end

local function move(removed, added)
  for partition, members in pairs(removed) do bulk('ZREM', prefix .. 'line:' .. partition, members) end
  for partition, members in pairs(added) do
    bulk('ZADD', prefix .. 'line:' .. partition, members)
    redis.call('SADD', prefix .. 'lines:' .. partition:sub(1, 1), partition:sub(3))
  end
  for partition in pairs(removed) do
    if redis.call('EXISTS', prefix .. 'line:' .. partition) == 0 then
      redis.call('SREM', prefix .. 'lines:' .. partition:sub(1, 1), partition:sub(3))
    end
  end
end

-- Checks and writes come as triples of a kind, a name and a value.
-- Returns the names and values of each kind.
local function by_kind(triples, first)
  local names, values = {}, {}
  for i = first, #triples, 3 do
    local kind = triples[i]
    local list = group(names, kind)
    list[#list + 1] = triples[i + 1]
    group(values, kind)[#list] = triples[i + 2]
  end
  return names, values
end

-- Why a commit cannot be made, if it cannot: f is a row's fence, and s a stripe's counter.
local function check(names, values)
  for i, text in ipairs(bulk('HMGET', JOBS, names.f or {})) do
    if (text and text:sub(1, 24) or '') ~= values.f[i] then
      return values.f[i] == '' and 'duplicate' or 'conflict'
    end
  end
  for i, count in ipairs(bulk('HMGET', STRIPES, names.s or {})) do
    if (count or '') ~= values.s[i] then return 'conflict' end
  end
end

local function put(hash, names, values, set)
  local pairs_, gone = {}, {}
  for i, name in ipairs(names or {}) do
    if values[i] == '' then gone[#gone + 1] = name else add(pairs_, name, values[i]) end
  end
  if hash then
    bulk('HSET', hash, pairs_)
    bulk('HDEL', hash, gone)
  end
  if set then
    for i = 1, #pairs_, 2 do pairs_[i], pairs_[i + 1] = '0', pairs_[i] end
    bulk('ZADD', set, pairs_)
    bulk('ZREM', set, gone)
  end
end

-- n is a new row, r a changed one, p a payload, k a key and l a list entry; an empty value deletes.
-- e is a job's record, named by the job's id and a field. b increments a stripe's counter.
local function apply(names, values)
  for i, name in ipairs(names.e or {}) do
    redis.call('HSET', RECORDS .. name:sub(1, 16), name:sub(17), values.e[i])
  end
  local removed, added = {}, {}
  for i, old in ipairs(bulk('HMGET', JOBS, names.r or {})) do
    if values.r[i] == '' then
      redis.call('UNLINK', RECORDS .. names.r[i])
    end
    if old then table.insert(group(removed, partition_of(old)), old:sub(26, 49) .. names.r[i]) end
  end
  for _, kind in ipairs({'n', 'r'}) do
    for i, text in ipairs(values[kind] or {}) do
      if text ~= '' then add(group(added, partition_of(text)), '0', text:sub(26, 49) .. names[kind][i]) end
    end
    put(JOBS, names[kind], values[kind])
  end
  move(removed, added)
  put(PAYLOADS, names.p, values.p)
  put(KEYS_, names.k, values.k, NAMES)
  put(nil, names.l, values.l, ENTRIES)
  for _, stripe in ipairs(names.b or {}) do redis.call('HINCRBY', STRIPES, stripe, 1) end
end

local function commit_refusal(token)
  if redis.call('EXISTS', PUBLISHED) == 1 then return 'published' end
  local holder = redis.call('GET', COMMIT_LOCK)
  if holder and holder ~= token then return 'busy' end
end

local function keys_between(from, to, limit)
  local names = redis.call('ZRANGE', NAMES, from, to, 'BYLEX', 'LIMIT', 0, limit)
  return {names, bulk('HMGET', KEYS_, names)}
end

-- Once 8 MB have been read, the remaining payloads are left out.
local function rows(ids, payload_bytes)
  local payloads, bytes_left = {}, 8000000
  for i, id in ipairs(payload_bytes == 0 and {} or ids) do
    local payload = bytes_left > 0 and redis.call('HGET', PAYLOADS, id) or ''
    payloads[i], bytes_left = payload:sub(1, payload_bytes), bytes_left - #payload
  end
  return {ids, bulk('HMGET', JOBS, ids), payloads, redis.call('EXISTS', PUBLISHED)}
end

local operations = {}

-- The format, and the second from which blocks count. Returns a new block number.
function operations.reserve()
  redis.call('HSETNX', FORMAT, 'version', ARGV[3])
  local least = math.floor(now() / 1000000) - ARGV[4]
  local block = math.max(least, (tonumber(redis.call('HGET', FORMAT, 'block')) or 0) + 1)
  redis.call('HSET', FORMAT, 'block', block)
  return block
end

-- The name of the key which says that the jobs are yet to be converted.
function operations.upgrade()
  if redis.call('HGET', FORMAT, 'version') == '1' then
    put(KEYS_, {ARGV[3]}, {'0 0 '}, NAMES)
    redis.call('HSET', FORMAT, 'version', 2)
  end
end

function operations.time()
  return now()
end

-- Three lists, each after its length: triples of from, to and limit for list entries, stripes, and
-- keys. Then ids. The rows that the entries name are read too.
function operations.read()
  local stripes_at = 4 + ARGV[3]
  local keys_at = stripes_at + 1 + ARGV[stripes_at]
  local ids_at = keys_at + 1 + ARGV[keys_at]
  local entries, listed = {}, {}
  for i = 4, stripes_at - 1, 3 do
    for _, member in ipairs(redis.call('ZRANGE', ENTRIES, ARGV[i], ARGV[i + 1], 'BYLEX', 'LIMIT', 0, ARGV[i + 2])) do
      entries[#entries + 1] = member
      -- An entry's id has its sign bit flipped.
      listed[#listed + 1] = string.format('%x', tonumber(member:sub(-16, -16), 16) % 8) .. member:sub(-15)
    end
  end
  return {bulk('HMGET', STRIPES, slice(stripes_at + 1, keys_at - 1)), bulk('HMGET', KEYS_, slice(keys_at + 1, ids_at - 1)),
    bulk('HMGET', JOBS, slice(ids_at)), entries, {listed, bulk('HMGET', JOBS, listed), {}}, now()}
end

-- payload bytes, id
function operations.find()
  return rows({ARGV[4]}, tonumber(ARGV[3]))
end

-- partition, from, to, limit, payload bytes, and REV to go backwards
function operations.page()
  local members = redis.call('ZRANGE', prefix .. 'line:' .. ARGV[3], ARGV[4], ARGV[5], 'BYLEX',
    'LIMIT', 0, ARGV[6], unpack(ARGV, 8))
  for i = 1, #members do members[i] = members[i]:sub(25) end
  return rows(members, tonumber(ARGV[7]))
end

-- The kinds that are wanted, and ids. Returns each record's name and then its fields.
function operations.records()
  local found = {}
  for i = 4, #ARGV do
    for _, field in ipairs(redis.call('HKEYS', RECORDS .. ARGV[i])) do
      if ARGV[3]:find(field:match('^%S+'), 1, true) then
        add(found, ARGV[i] .. field, redis.call('HGET', RECORDS .. ARGV[i], field))
      end
    end
  end
  return found
end

-- About how many bytes the succeeded and cancelled jobs take, from a sample of each partition.
function operations.history()
  local total = 0
  for _, state in ipairs({'4', '6'}) do
    local queues = redis.call('SMEMBERS', prefix .. 'lines:' .. state)
    for _, queue in ipairs(queues) do
      local partition = prefix .. 'line:' .. state .. ':' .. queue
      local size = redis.call('ZCARD', partition)
      local samples = redis.call('ZRANDMEMBER', partition, math.ceil(200 / #queues))
      for _, member in ipairs(samples) do
        local id = member:sub(25)
        -- Redis spends about 400 bytes on a job's fields and members, beside their text.
        local bytes = 400 + redis.call('HSTRLEN', JOBS, id) + redis.call('HSTRLEN', PAYLOADS, id)
        local records = redis.call('HLEN', RECORDS .. id)
        if records > 0 then
          local field = redis.call('HRANDFIELD', RECORDS .. id)
          bytes = bytes + records * (100 + redis.call('HSTRLEN', RECORDS .. id, field))
        end
        total = total + bytes * size / #samples
      end
    end
  end
  return total
end

-- Triples of from, to and limit.
function operations.entries()
  local found = {}
  for i = 3, #ARGV, 3 do
    found[#found + 1] = redis.call('ZRANGE', ENTRIES, ARGV[i], ARGV[i + 1], 'BYLEX', 'LIMIT', 0, ARGV[i + 2])
  end
  return found
end

-- Partitions.
function operations.count()
  local counts = {}
  for i = 3, #ARGV do counts[i - 2] = redis.call('ZCARD', prefix .. 'line:' .. ARGV[i]) end
  return counts
end

-- from, to, limit
function operations.keys()
  return keys_between(ARGV[3], ARGV[4], ARGV[5])
end

-- The keys' from and to, and states. A partition comes as its name, its first member and its size.
function operations.snapshot()
  local partitions = {}
  for i = 5, #ARGV do
    for _, queue in ipairs(redis.call('SMEMBERS', prefix .. 'lines:' .. ARGV[i])) do
      local partition = ARGV[i] .. ':' .. queue
      local key = prefix .. 'line:' .. partition
      partitions[#partitions + 1] = {partition, redis.call('ZRANGE', key, 0, 0)[1], redis.call('ZCARD', key)}
    end
  end
  return {now(), keys_between(ARGV[3], ARGV[4], -1), partitions, redis.call('EXISTS', PUBLISHED)}
end

-- A key's name, counter, time (0 for the server's) and text, and the keys' from and to.
function operations.renew()
  local time = ARGV[5] == '0' and now() or tonumber(ARGV[5])
  put(KEYS_, {ARGV[3]}, {string.format('%s %d %s', ARGV[4], time, ARGV[6])}, NAMES)
  return {time, keys_between(ARGV[7], ARGV[8], -1)}
end

-- The operations that commit take a token, a list of their own after its length, checks and writes.
-- Returns why the commit cannot be made, or makes it. With a shift, new rows' times count from now.
local function commit(shift)
  local names, values = by_kind(ARGV, 5 + ARGV[4])
  local refusal = commit_refusal(ARGV[3]) or check(names, values)
  if refusal then return refusal end
  for i, text in ipairs(shift and values.n or {}) do
    local at = shift + tonumber(text:sub(35, 49), 16)
    local queue_end, times_end = text:find('\n%d+ %d+', 74)
    values.n[i] = text:sub(1, 33) .. string.format('8%015x', at) .. text:sub(50, queue_end) ..
      string.format('%d %d', shift, at) .. text:sub(times_end + 1)
  end
  apply(names, values)
end

function operations.commit()
  return commit() or 'done'
end

function operations.append()
  return commit(now()) or 'done'
end

-- Returns ids, texts, payloads and whether the queue has more, and how many bytes are left.
local function claim(queue, limit, bytes_left, worker, at, started)
  local ready, running = '2:' .. queue, '3:' .. queue
  local members = redis.call('ZRANGE', prefix .. 'line:' .. ready, 0, limit - 1)
  local ids, payloads = {}, {}
  while #ids < #members and bytes_left > 0 do
    local first = #ids + 1
    for i = first, math.min(first + 7, #members) do ids[i] = members[i]:sub(25) end
    for i, payload in ipairs(redis.call('HMGET', PAYLOADS, unpack(ids, first))) do
      payloads[first + i - 1] = payload or ''
      bytes_left = bytes_left - #payloads[first + i - 1]
    end
  end
  local texts, written, added = bulk('HMGET', JOBS, ids), {}, {}
  local sort_key = string.format('800000008%015x', at)
  local fields = worker .. '3' .. sort_key .. string.format('%016x', started)
  for i, id in ipairs(ids) do
    local version = string.format('%08x', tonumber(texts[i]:sub(1, 8), 16) + 1)
    texts[i] = version .. fields .. version .. texts[i]:sub(74)
    add(written, id, texts[i])
    add(added, '0', sort_key .. id)
  end
  if #ids > 0 then
    bulk('HSET', JOBS, written)
    redis.call('ZREMRANGEBYRANK', prefix .. 'line:' .. ready, 0, #ids - 1)
    move({[ready] = {}}, {[running] = added})
  end
  return {ids, texts, payloads, redis.call('EXISTS', prefix .. 'line:' .. ready)}, bytes_left
end

-- Commits, and then claims. Its own list is: the most payload bytes, the worker, the transaction's
-- time and a test's (each 0 for the server's), the prefix of pauses, and pairs of queue and limit.
function operations.claim()
  local refusal = commit()
  if refusal then return refusal end
  -- A job may have been pushed since the transaction read the time.
  local started = ARGV[8] == '0' and now() or tonumber(ARGV[8])
  local at = ARGV[7] == '0' and started or tonumber(ARGV[7])
  local reply, bytes_left = {}, tonumber(ARGV[5])
  for i = 10, 4 + ARGV[4], 2 do
    local claimed = {{}, {}, {}, 0}
    if redis.call('HEXISTS', KEYS_, ARGV[9] .. ARGV[i]) == 0 then
      claimed, bytes_left = claim(ARGV[i], ARGV[i + 1], bytes_left, ARGV[6], at, started)
    end
    reply[#reply + 1] = claimed
  end
  return reply
end

-- A commit too large for one call is staged, checked under the commit lock, published in one step,
-- and applied a piece at a time by any process. Each takes a token first.

function operations.stage()
  local staged = prefix .. 'staged:' .. ARGV[3]
  redis.call('RPUSH', staged, cmsgpack.pack(slice(4)))
  redis.call('PEXPIRE', staged, STAGED_MILLIS)
  return 'done'
end

function operations.lock()
  local refusal = commit_refusal(ARGV[3])
  if refusal then return refusal end
  redis.call('SET', COMMIT_LOCK, ARGV[3], 'PX', COMMIT_LOCK_MILLIS)
  return 'done'
end

function operations.check()
  if redis.call('GET', COMMIT_LOCK) ~= ARGV[3] then return 'conflict' end
  redis.call('PEXPIRE', COMMIT_LOCK, COMMIT_LOCK_MILLIS)
  return check(by_kind(ARGV, 4)) or 'done'
end

-- token, how many pieces were staged
function operations.publish()
  local staged = prefix .. 'staged:' .. ARGV[3]
  if redis.call('LLEN', staged) < tonumber(ARGV[4]) then
    return redis.error_reply('OOM a volatile policy evicted the staged pieces')
  end
  if redis.call('GET', COMMIT_LOCK) ~= ARGV[3] or redis.call('LLEN', staged) ~= tonumber(ARGV[4]) then
    return 'conflict'
  end
  redis.call('PERSIST', staged)
  redis.call('RENAME', staged, PUBLISHED)
  redis.call('DEL', COMMIT_LOCK)
  return 'done'
end

function operations.unlock()
  redis.call('UNLINK', prefix .. 'staged:' .. ARGV[3])
  if redis.call('GET', COMMIT_LOCK) == ARGV[3] then redis.call('DEL', COMMIT_LOCK) end
  return 'done'
end

-- The piece is removed last, so that a script which fails loses nothing.
function operations.apply_piece()
  local piece = redis.call('LINDEX', PUBLISHED, 0)
  if piece then
    apply(by_kind(cmsgpack.unpack(piece), 1))
    redis.call('LPOP', PUBLISHED)
  end
  return redis.call('LLEN', PUBLISHED)
end

return operations[ARGV[2]]()
