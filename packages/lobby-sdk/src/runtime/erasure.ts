import { LobbyError, type Job, type RecordReader } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import { dismiss, forgetPlayer } from '../commands/tickets/erase.js';
import type { LobbyRuntime } from './runtime.js';

const PATIENCE_MS = 10_000;

/** Takes a player out of a lobby, and then out of its records. */
export async function erasePlayer(
  runtime: LobbyRuntime,
  jobs: readonly Job<unknown>[],
  playerId: string,
): Promise<void> {
  await runtime.run((tx) => dismiss(tx, playerId));
  // A result that a plugin has yet to hear would write about them again.
  await awaitJobsAbout(runtime, jobs, playerId);
  await runtime.run((tx) => {
    dismiss(tx, playerId);
    forgetPlayer(tx, playerId);
  });
  await awaitJobsAbout(runtime, jobs, playerId);
  // The earlier versions of a room name them, even if they left it long ago.
  await runtime.partition.compact();
}

async function awaitJobsAbout(
  runtime: LobbyRuntime,
  jobs: readonly Job<unknown>[],
  playerId: string,
): Promise<void> {
  const { partition, lobby } = runtime;
  const text = JSON.stringify(playerId);
  const pending = await runtime.run((tx) =>
    jobs.flatMap((job) =>
      [...tx.entries(job.table)]
        .filter(([, { payload }]) => JSON.stringify(payload)?.includes(text))
        .map(([key]) => ({ job, key })),
    ),
  );
  if (pending.length === 0) return;
  const findLeft = (records: RecordReader) =>
    pending.find(({ job, key }) => records.get(job.table, key));
  const stops = [partition.hold()];
  partition.watch();
  await new Promise<void>((resolve) => {
    const check = (_news: unknown, records: RecordReader): void =>
      void (findLeft(records) ?? resolve());
    stops.push(
      partition.subscribe({ onCommit: check, onLoad: check }),
      runtime.ioClock.schedule(PATIENCE_MS, resolve),
    );
    check(undefined, lobby);
  });
  for (const stop of stops) stop();
  const left = await runtime.run(findLeft);
  if (!left) return;
  const message = `the job ${quote(left.job.options.name)} still has work about ${quote(playerId)}. Repeat the call once that succeeds.`;
  throw new LobbyError('ERASE_INCOMPLETE', message);
}
