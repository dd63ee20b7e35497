// `npm run simulate -- [seeds] [first]` runs the fault simulation over many seeds.
import { simulate } from './world.js';

const [count = 10_000, first = 0] = process.argv.slice(2).map(Number);
let failed = 0;
for (let seed = first; seed < first + count; seed++) {
  await simulate(seed).catch((error) => {
    failed++;
    console.error(`Seed ${seed}:`, error);
  });
  if ((seed - first + 1) % 500 === 0) console.log(`${seed - first + 1} seeds, ${failed} failed`);
}
console.log(`${count - failed} passed, ${failed} failed`);
process.exit(failed > 0 ? 1 : 0);
