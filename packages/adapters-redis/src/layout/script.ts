import { createHash } from 'node:crypto';
import { channelSuffix } from './keys.js';

/** How long the writer at the front of the queue may take. Only a dead or stalled one needs it all. */
const TURN_MS = 200;
/** After a commit of this size, a refusal would waste more than an unused turn does. */
const REQUEUE_BYTES = 2048;
/** A larger commit is announced without its content. */
const MAX_HINT_BYTES = 1 << 20;
/** A reply stops growing past either of these, so that no read blocks Redis for long. */
const REPLY_BYTES = 1 << 20;
const REPLY_ITEMS = 2000;

export interface Script {
  readonly source: string;
  readonly sha: string;
}

interface ScriptSettings {
  readonly db: number;
  readonly logTtlMs: number;
  readonly maxLogBytes: number;
}

/**
 * The one script. KEYS are a partition's hash and its log, and ARGV is one of:
 *
 *   records  cursor
 *   log      afterSeq
 *   commit   parentId seq id head writer listening text      (or `drop` in place of `commit`)
 *   announce seq listening
 *
 * A last argument says whether the caller will `WAIT` for replicas. If so, a commit is announced
 * only afterwards, and a read with news makes a write, since `WAIT` covers nothing else.
 *
 * In the hash, a record's field starts with a quote. The others are `head`, `turns`, and `state`,
 * which starts with the version of this layout.
 */
export function partitionScript({ db, logTtlMs, maxLogBytes }: ScriptSettings): Script {
  const source = `
local call, find, sub, concat = redis.call, string.find, string.sub, table.concat
local hash, log, operation = KEYS[1], KEYS[2], ARGV[1]
local willWait = ARGV[#ARGV] == '1'
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local state, head, turns = unpack(call('HMGET', hash, 'state', 'head', 'turns'))
local older, markedAt, bytes, seq, id = 0, 0, 0, 0, '""'
if state then
  older, markedAt, bytes, seq, id = string.match(state, '^1 (%d+) (%d+) (%d+) (%d+) (.*)$')
  if not id then return redis.error_reply('LAYOUT unknown') end
end

local function reply(items, last)
  return '[' .. now .. ',' .. (head or 'null') .. ',[' .. concat(items, ',') .. ']' .. last .. ']'
end

-- The log's last entry is the head's, so an entry is found by its distance from the end.
local function commitsAfter(after)
  local entries, size, step = {}, 0, 1
  local left = seq - after
  if left > 0 then left = math.min(left, call('LLEN', log)) end
  while left > 0 and size < ${REPLY_BYTES} and #entries < ${REPLY_ITEMS} do
    step = math.min(step * 2, left, 32)
    for _, entry in ipairs(call('LRANGE', log, -left, step - left - 1)) do
      entries[#entries + 1], size = entry, size + #entry
    end
    left = left - step
  end
  return entries
end

-- Nothing is sent when only the writer listens. A user who may not publish still commits.
local function announce(listening, entryOf)
  local channel = hash .. '${channelSuffix(db)}'
  local listeners = redis.pcall('PUBSUB', 'SHARDNUMSUB', channel)[2]
  if listeners and listeners <= tonumber(listening) then return end
  local entry = entryOf() or ''
  redis.pcall('SPUBLISH', channel, #entry <= ${MAX_HINT_BYTES} and entry or '')
end

if operation == 'announce' then
  local index = ARGV[2] - seq - 1
  return announce(ARGV[3], function() return index < 0 and call('LINDEX', log, index) end)
end

if willWait and state and (operation == 'records' or operation == 'log' and ARGV[2] ~= seq) then
  redis.pcall('HSET', hash, 'state', state)
end

if operation == 'log' then return reply(commitsAfter(ARGV[2]), '') end

if operation == 'records' then
  local cursor, flat, count, size = ARGV[2], {}, 0, 0
  repeat
    local page = call('HSCAN', hash, cursor, 'COUNT', 100)
    local pairs = page[2]
    cursor = page[1]
    for at = 1, #pairs, 2 do
      if string.byte(pairs[at]) == 34 then
        flat[count + 1], flat[count + 2] = pairs[at], pairs[at + 1]
        count, size = count + 2, size + #pairs[at + 1]
      end
    end
  until cursor == '0' or size >= ${REPLY_BYTES} or count >= ${2 * REPLY_ITEMS}
  return reply(flat, ',"' .. cursor .. '"')
end

local writer, text = ARGV[6], ARGV[8]

-- 'turns' holds when the first writer's turn began, then the writers, a line each.
local queue, since = {}, now
if turns then
  for line in string.gmatch(turns, '[^\\n]+') do queue[#queue + 1] = line end
  since = math.min(table.remove(queue, 1), now)
  while queue[1] and now - since >= ${TURN_MS} do
    table.remove(queue, 1)
    since = since + ${TURN_MS}
  end
  if not queue[1] then since = now end
end

if id ~= ARGV[2] or (queue[1] and queue[1] ~= writer and writer ~= '') then
  local ahead = ''
  if state then
    if writer ~= '' and id ~= ARGV[4] then
      local place = 1
      while queue[place] and queue[place] ~= writer do place = place + 1 end
      queue[place], ahead = writer, ',' .. (place - 1)
    end
    -- Written in any case: a WAIT that follows then covers the commits in the reply.
    call('HSET', hash, 'turns', since .. '\\n' .. concat(queue, '\\n'))
  end
  return reply(commitsAfter(ARGV[3] - 1), ahead)
end

local accepted = now
-- Every check is done. Lua has no rollback, so nothing below may refuse.
if operation == 'drop' then
  call('UNLINK', hash, log)
else
  if not state then call('UNLINK', log) end
  local length = call('RPUSH', log, text)
  bytes = bytes + #text
  -- The log is trimmed a generation at a time: at each mark, what preceded the last mark goes.
  if length == 1 or now - markedAt >= ${logTtlMs} or bytes >= ${Math.ceil(maxLogBytes / 2)} then
    if length == 1 then older = 0 else call('LTRIM', log, older, -1) end
    older, markedAt, bytes = length - older, now, 0
    call('PEXPIRE', log, '${2 * logTtlMs}')
  end

  state = '1 ' .. older .. ' ' .. markedAt .. ' ' .. bytes .. ' ' .. ARGV[3] .. ' ' .. ARGV[4]
  local puts, putCount, deletes, deleteCount = { 'state', state, 'head', ARGV[5] }, 4, {}, 0
  if queue[1] == writer then
    table.remove(queue, 1)
    since = now
  end
  if queue[1] then
    if writer ~= '' and #text >= ${REQUEUE_BYTES} then
      accepted = { now, #queue }
      queue[#queue + 1] = writer
    end
    puts[5], puts[6], putCount = 'turns', since .. '\\n' .. concat(queue, '\\n'), 6
  elseif turns then
    deletes[1], deleteCount = 'turns', 1
  end

  local stop = find(text, '\\n', 1, true)
  local tab = find(text, '\\t', stop, true)
  while tab do
    local field = sub(text, stop + 4, tab - 1)
    stop = find(text, '\\n', tab, true)
    if stop == tab + 1 then
      deleteCount = deleteCount + 1
      deletes[deleteCount] = field
    else
      puts[putCount + 1], puts[putCount + 2] = field, sub(text, tab + 2, stop - 1)
      putCount = putCount + 2
    end
    tab = find(text, '\\t', stop, true)
  end
  -- unpack has a limit of about 8,000 values.
  for at = 1, putCount, 4000 do
    call('HSET', hash, unpack(puts, at, math.min(at + 3999, putCount)))
  end
  for at = 1, deleteCount, 4000 do
    call('HDEL', hash, unpack(deletes, at, math.min(at + 3999, deleteCount)))
  end
end

if not willWait then announce(ARGV[7], function() return text end) end
return accepted
`;
  return { source, sha: createHash('sha1').update(source).digest('hex') };
}
