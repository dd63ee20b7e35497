// Opens 100,000 channels, empties them again, lets them go idle, and notes the heap on the way.
import { setTimeout as sleep } from 'node:timers/promises';
import { redisStore } from '@lobby-sdk/adapters-redis';
import { createChat } from '@lobby-sdk/social';
import { answer, closedLoop, rounded } from '../load.js';

const CHANNELS = 100_000;
const CALLERS = 500;
const IDLE_MS = 45_000;

const store = redisStore({ url: process.argv[2]!, prefix: 'memory:' });
const chat = createChat({ store });
const listener = (): void => {};

function heapBytes(): number {
  gc!();
  return process.memoryUsage().heapUsed;
}

const baseline = heapBytes();
const rows: object[] = [];
let open = 0;

async function moveTo(target: number): Promise<void> {
  const isOpening = target > open;
  const calls = Math.abs(target - open);
  const startedAt = performance.now();
  await closedLoop(CALLERS, calls, () => {
    const n = isOpening ? open++ : --open;
    return isOpening ? chat.join(`c${n}`, `p${n}`, listener) : chat.leave(`c${n}`, `p${n}`);
  });
  const seconds = (performance.now() - startedAt) / 1000;
  const bytes = heapBytes() - baseline;
  rows.push({
    'open channels': open,
    'heap MB': rounded(bytes / 1e6),
    'kB each': open > 0 ? rounded(bytes / open / 1000) : undefined,
    'joins or leaves a second': rounded(calls / seconds),
  });
}

for (const target of [CHANNELS / 10, CHANNELS, 0]) await moveTo(target);
await sleep(IDLE_MS);
rows.push({ 'open channels': '0, 45 s later', 'heap MB': rounded((heapBytes() - baseline) / 1e6) });
answer(rows);
