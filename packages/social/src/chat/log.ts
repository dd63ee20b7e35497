import type { RecordReader, Table, Transaction } from '@lobby-sdk/core';
import { isInbox } from '../channels/names.js';
import type { ChatMessage } from './chat.js';
import { fairShare } from './fair-share.js';

/** The one record that says where a channel's messages begin and end. */
export interface Log {
  readonly epoch: string;
  /** The key of the oldest page. */
  readonly first: number;
  /** In an inbox, the keys of older pages of one line each, which a flood must not push out. */
  readonly spared?: readonly number[];
  /** The latest message. */
  readonly seq: number;
  /** Until when somebody may reconnect. */
  readonly heldUntil?: number;
  /** When the channel vanishes. Set only while it has no members. */
  readonly closesAt?: number;
}

export type Line = readonly [from: string, text: string, id?: string];

/**
 * The messages of one commit, keyed by the first one's `seq`. A page is both the history and the
 * news, so a busy channel costs one write a commit and none a message. Erased lines are `null`.
 */
interface Page {
  readonly at: number;
  readonly lines: readonly (Line | null)[];
}

export const logs: Table<Log> = {
  name: 'log',
  deadline: { dueAt: (log) => log.closesAt, onDue: (tx) => tx.erase() },
};

const pages: Table<Page> = { name: 'pages' };

export function logOf(tx: Transaction): Log {
  return tx.get(logs, '') ?? { epoch: tx.newId(), first: 1, seq: 0 };
}

/** Stores a page, and drops those that the history no longer needs. */
export function append(tx: Transaction, lines: readonly Line[], historySize: number): void {
  const log = logOf(tx);
  const seq = log.seq + lines.length;
  tx.put(pages, String(log.seq + 1), { at: tx.now, lines });
  let { first } = log;
  const dropped: number[] = [];
  while (first <= log.seq) {
    const next = first + tx.get(pages, String(first))!.lines.length;
    if (next - 1 > seq - historySize) break;
    dropped.push(first);
    first = next;
  }
  const next = { ...log, first, seq };
  if (dropped.length === 0 || !isInbox(tx.key)) {
    for (const key of dropped) tx.delete(pages, String(key));
    return tx.put(logs, '', next);
  }
  const kept = fairLines(tx, { ...log, seq }, historySize).filter(({ seq }) => seq < first);
  const spared = new Set(kept.map(({ seq }) => seq));
  for (const key of [...(log.spared ?? []), ...dropped]) {
    if (!spared.has(key)) tx.delete(pages, String(key));
  }
  for (const { line, seq, at } of kept) {
    if (seq >= log.first) tx.put(pages, String(seq), { at, lines: [line] });
  }
  tx.put(logs, '', { ...next, spared: [...spared] });
}

/** The lines of an inbox that would be its history if no sender could take more than their share. */
function fairLines(records: RecordReader, log: Log, historySize: number) {
  const all: { line: Line; from: string; seq: number; at: number }[] = [];
  eachLine(records, log, 0, (line, seq, at) => all.push({ line, from: line[0], seq, at }));
  return fairShare(all, historySize);
}

export function toMessage(channel: string, line: Line, seq: number, at: number): ChatMessage {
  return Object.freeze({ channel, from: line[0], text: line[1], seq, at });
}

/** The stored messages past `after`, oldest first. */
export function readAfter(records: RecordReader, channel: string, after: number): ChatMessage[] {
  const messages: ChatMessage[] = [];
  eachLine(records, records.get(logs, ''), after, (line, seq, at) =>
    messages.push(toMessage(channel, line, seq, at)),
  );
  return messages;
}

/** The history past `after`: the latest messages and, in an inbox, those that a flood pushed out. */
export function readHistory(tx: Transaction, after: number, historySize: number): ChatMessage[] {
  const log = tx.get(logs, '');
  if (!log) return [];
  const start = log.seq - historySize;
  const latest = readAfter(tx, tx.key, Math.max(after, start));
  if (after >= start || !isInbox(tx.key)) return latest;
  const older = fairLines(tx, log, historySize).filter(({ seq }) => seq > after && seq <= start);
  return [...older.map(({ line, seq, at }) => toMessage(tx.key, line, seq, at)), ...latest];
}

export const sendKey = (from: string, id: string): string => `${from.length}:${from}${id}`;

/** The stored messages that were sent with one of these ids, by {@link sendKey}. */
export function sentWithIds(tx: Transaction, ids: ReadonlySet<unknown>): Map<string, ChatMessage> {
  const sent = new Map<string, ChatMessage>();
  eachLine(tx, tx.get(logs, ''), 0, (line, seq, at) => {
    if (line[2] !== undefined && ids.has(line[2]))
      sent.set(sendKey(line[0], line[2]), toMessage(tx.key, line, seq, at));
  });
  return sent;
}

export function hasWritten(tx: Transaction, playerId: string): boolean {
  for (const [, { lines }] of tx.entries(pages)) {
    if (lines.some((line) => line?.[0] === playerId)) return true;
  }
  return false;
}

export function eraseLines(tx: Transaction, playerId: string): void {
  const isTheirs = (line: Line | null): boolean => line?.[0] === playerId;
  for (const [key, page] of tx.entries(pages)) {
    if (!page.lines.some(isTheirs)) continue;
    tx.put(pages, key, {
      ...page,
      lines: page.lines.map((line) => (isTheirs(line) ? null : line)),
    });
  }
}

function eachLine(
  records: RecordReader,
  log: Log | undefined,
  after: number,
  visit: (line: Line, seq: number, at: number) => void,
): void {
  if (!log || after >= log.seq) return;
  if (log.spared && after < log.first) {
    for (const seq of log.spared) {
      const { at, lines } = records.get(pages, String(seq))!;
      if (lines[0] && seq > after) visit(lines[0], seq, at);
    }
  }
  // The common case: a listener that is up to date needs only the next page.
  let seq = after >= log.first && records.get(pages, String(after + 1)) ? after + 1 : log.first;
  while (seq <= log.seq) {
    const { at, lines } = records.get(pages, String(seq))!;
    for (const line of lines) {
      if (line && seq > after) visit(line, seq, at);
      seq++;
    }
  }
}
