/** How long the writer at the front of the queue may take. Only a dead or stalled one needs it all. */
const TURN_MS = 200;
/** After a commit of this size, a refusal would waste more than an unused turn does. */
const REQUEUE_BYTES = 2048;

/** What the script needs of the store's options. */
export interface ScriptSettings {
  readonly db: number;
  readonly logTtlMs: number;
  readonly maxLogBytes: number;
}

/**
 * The script's operations on a partition. Their keys are its hash and its log, and their arguments:
 *
 *   records  cursor
 *   log      afterSeq
 *   commit   parentId seq id head writer listening text      (or `drop` in place of `commit`)
 *   announce seq listening
 *
 * If the caller will `WAIT` for replicas, a commit is announced only afterwards, and a read with news makes a
 * write, since `WAIT` covers nothing else.
 *
 * In the hash, a record's field starts with a quote. The others are `head`, `turns`, and `state`,
 * which starts with the version of this layout.
 */
export const partitionOperations = ({ logTtlMs, maxLogBytes }: ScriptSettings): string => `
local hash, log, state, head, turns, older, markedAt, bytes, seq, id

local function open(k)
  hash, log = KEYS[k + 1], KEYS[k + 2]
  state, head, turns = unpack(call('HMGET', hash, 'state', 'head', 'turns'))
  older, markedAt, bytes, seq, id = 0, 0, 0, 0, '""'
  if state then
    older, markedAt, bytes, seq, id = string.match(state, '^1 (%d+) (%d+) (%d+) (%d+) (.*)$')
    if not id then error({ err = 'LAYOUT unknown' }) end
  end
end

local function reply(items, last)
  return '[' .. nowText .. ',' .. (head or 'null') .. ',[' .. concat(items, ',') .. ']' .. last .. ']'
end

-- The log's last entry is the head's, so an entry is found by its distance from the end.
local function commitsAfter(after)
  local entries, size, step = {}, 0, 1
  local left = seq - after
  if left > 0 then left = math.min(left, call('LLEN', log)) end
  while left > 0 and size < replyBytes and #entries < replyItems do
    step = math.min(step * 2, left, 32)
    for _, entry in ipairs(call('LRANGE', log, -left, step - left - 1)) do
      entries[#entries + 1], size = entry, size + #entry
    end
    left = left - step
  end
  return entries
end

local function coverByWait()
  if willWait and state then redis.pcall('HSET', hash, 'state', state) end
end

function operations.announce(k, a)
  open(k)
  local index = ARGV[a + 1] - seq - 1
  if isHeard(hash, ARGV[a + 2]) then publish(hash, index < 0 and call('LINDEX', log, index) or '') end
  return 0
end

function operations.log(k, a)
  open(k)
  if ARGV[a + 1] ~= seq then coverByWait() end
  return reply(commitsAfter(ARGV[a + 1]), '')
end

-- Most partitions that are read do not exist, so that answer is the cheapest: only the time.
function operations.records(k, a)
  open(k)
  if not state then return now end
  coverByWait()
  local flat, cursor = scan(hash, ARGV[a + 1])
  return reply(flat, ',"' .. cursor .. '"')
end

local function commit(k, a, isDrop)
  open(k)
  local parent, nextSeq, nextId, nextHead, writer, listening, text = unpack(ARGV, a + 1, a + 7)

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

  if id ~= parent or (queue[1] and queue[1] ~= writer and writer ~= '') then
    local ahead = ''
    if state then
      if writer ~= '' and id ~= nextId then
        local place = 1
        while queue[place] and queue[place] ~= writer do place = place + 1 end
        queue[place], ahead = writer, ',' .. (place - 1)
      end
      -- Written in any case: a WAIT that follows then covers the commits in the reply.
      call('HSET', hash, 'turns', since .. '\\n' .. concat(queue, '\\n'))
    end
    return reply(commitsAfter(nextSeq - 1), ahead)
  end

  local accepted = now
  -- Every check is done. Lua has no rollback, so nothing below may refuse.
  if isDrop then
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

    state = '1 ' .. older .. ' ' .. markedAt .. ' ' .. bytes .. ' ' .. nextSeq .. ' ' .. nextId
    local puts, putCount, deletes, deleteCount = { 'state', state, 'head', nextHead }, 4, {}, 0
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
    callInParts('HSET', hash, puts)
    callInParts('HDEL', hash, deletes)
  end

  if not willWait and isHeard(hash, listening) then publish(hash, text) end
  return accepted
end

function operations.commit(k, a) return commit(k, a, false) end
function operations.drop(k, a) return commit(k, a, true) end
`;
