// `npm run simulate -- [seeds] [first]` runs a simulation over many seeds, as does `simulate:backend`.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { simulateBackend } from './backend/world.js';
import { simulate as simulateLobbies } from './world.js';

// A lobby whose process "crashed" can never close, so seeds run in children that then exit.
const SEEDS_A_CHILD = 50;
const [kind, ...numbers] = process.argv.slice(2);
const [simulate, usualCount] = {
  lobbies: [simulateLobbies, 10_000],
  backend: [simulateBackend, 2000],
}[kind];
const [count = usualCount, first = 0] = numbers.map(Number);
const end = first + count;

if (process.send) {
  let passed = 0;
  for (let seed = first; seed < end; seed++) {
    await simulate(seed).then(
      () => passed++,
      (error) => console.error(`Seed ${seed}:`, error),
    );
  }
  process.send(passed, () => process.exit());
} else {
  let [next, done, passed] = [first, 0, 0];
  const runChildren = async () => {
    while (next < end) {
      const seeds = Math.min(SEEDS_A_CHILD, end - next);
      const child = fork(fileURLToPath(import.meta.url), [kind, seeds, next].map(String));
      next += seeds;
      child.on('message', (its) => (passed += its));
      await once(child, 'close');
      console.log(`${(done += seeds)} of ${count} seeds`);
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, runChildren));
  console.log(`${passed} passed, ${count - passed} failed`);
  process.exitCode = passed === count ? 0 : 1;
}
