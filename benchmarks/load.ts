// Ways to put load on a matchmaker, shared by the benchmarks.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Bench } from 'tinybench';

/** Makes `total` calls from `callers` loops, each yielding to the event loop between its calls. */
export async function closedLoop(
  callers: number,
  total: number,
  call: (caller: number) => Promise<unknown>,
): Promise<void> {
  let started = 0;
  const loop = async (_: unknown, caller: number): Promise<void> => {
    while (started++ < total) {
      await call(caller);
      await new Promise((resolve) => setImmediate(resolve));
    }
  };
  await Promise.all(Array.from({ length: callers }, loop));
}

/** The median milliseconds of `rounds` runs of `work`, timed by tinybench. */
export async function medianMs(
  rounds: number,
  work: () => Promise<unknown>,
  beforeEach?: () => Promise<unknown>,
): Promise<number> {
  const bench = new Bench({ iterations: rounds, time: 0, warmup: false, throws: true });
  bench.add('work', work, { async: true, beforeEach: async () => void (await beforeEach?.()) });
  const [task] = await bench.run();
  if (task?.result.state !== 'completed') throw new Error('The benchmark did not complete.');
  return task.result.latency.p50;
}

/** Runs a script in a process of its own, so that no contestant inherits another's heap. */
export async function inChild<Result>(script: string, ...args: string[]): Promise<Result> {
  const child = fork(script, args);
  let result: Result | undefined;
  child.on('message', (message) => (result = message as Result));
  await once(child, 'close');
  if (result === undefined) throw new Error(`${script} ${args.join(' ')} gave no result.`);
  return result;
}

/** Ends a script that `inChild` started. */
export function answer(result: unknown): void {
  process.send!(result, () => process.exit());
}

export const rounded = (value: number): number => Number(value.toPrecision(3));
