import type { Commit, CommitResult, Entry, Head, Reading } from '@lobby-sdk/core';

// A commit travels as one JSON text, which is also its log entry and its notification:
//
//   [[origin, parent, head, events, drop⏎],[table, key⇥,value⏎],[table, key⇥⏎]]
//
// JSON.stringify never writes a tab or a newline, and JSON.parse skips both. So the script cuts the
// records out at those marks without parsing anything, and a reader parses the whole in one call.

type WireChange = [table: string, key: string, value?: unknown];
export type WireCommit = [
  [origin: string, parent: string, head: Head, events: unknown[], drop: 0 | 1],
  ...WireChange[],
];
type WireLog = [time: number, head: Head | null, commits: WireCommit[], ahead?: number];
type WirePage = [time: number, head: Head | null, flat: unknown[], cursor: string];
/** The time of a commit that was taken, perhaps with its writer's next place; or else a log. */
export type WireResult = number | [time: number, ahead: number] | string;

const NEEDS_ESCAPE = /[^ !#-[\]-\ud7ff]/;

/** `JSON.stringify` for a string, several times as fast on the usual id. */
export function quoted(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}

/** How every commit from one store instance starts, so that it can skip its own echo unparsed. */
export const commitPrefixOf = (origin: string): string => `[[${quoted(origin)},`;

export function encodeCommit(commitPrefix: string, commit: Commit, head: string): string {
  const { parent, events, changes, drop } = commit;
  let text = `${commitPrefix}${quoted(parent)},${head},${JSON.stringify(events)},${drop ? 1 : 0}`;
  for (const { table, key, value } of changes) {
    text += `\n],[${quoted(table)},${quoted(key)}\t`;
    if (value !== undefined) text += `,${JSON.stringify(value)}`;
  }
  return `${text}\n]]`;
}

export function decodeLog(text: string): Reading & { readonly ahead?: number } {
  const [time, head, wire, ahead] = JSON.parse(text) as WireLog;
  const log = { time, head: head ?? undefined, commits: wire.map(commitOf) };
  return ahead === undefined ? log : { ...log, ahead };
}

export function decodeResult(wire: WireResult): CommitResult {
  if (typeof wire === 'number') return { committed: true, time: wire };
  if (typeof wire === 'string') return { committed: false, ...decodeLog(wire) };
  return { committed: true, time: wire[0], ahead: wire[1] };
}

export function decodePage(text: string): Reading {
  const [time, head, flat, cursor] = JSON.parse(text) as WirePage;
  const records: Entry[] = [];
  for (let at = 0; at < flat.length; at += 3) {
    records.push({ table: flat[at] as string, key: flat[at + 1] as string, value: flat[at + 2] });
  }
  return { time, head: head ?? undefined, records, cursor: cursor === '0' ? undefined : cursor };
}

export function commitOf([[, parent, head, events, drop], ...wire]: WireCommit): Commit {
  const changes = wire.map(([table, key, value]) => ({ table, key, value }));
  return { parent, head, changes, events, drop: drop === 1 };
}
