import { LobbyError, messageOf, quote } from '../contracts/error.js';
import type { Batch } from '../partition/batch.js';
import type { Records, Slot } from '../records/records.js';
import { postponed } from './outages.js';

/** How soon a deadline that wrote nothing runs again. */
const RERUN_MS = 1000;

/** Runs due deadlines, earliest first, until none is left or the batch is full. */
export function runDeadlines(tx: Batch): void {
  if (tx.dueBounds.at > tx.now) return;
  for (let dueAt; (dueAt = tx.nextDueAt) <= tx.now && !tx.isFull;) {
    const records = tx.all.find(({ due }) => due.firstTime === dueAt)!;
    runDeadline(tx, records, records.due.first!);
  }
}

// Postponing a deadline changes only this process's queue, and writes nothing. Other processes read
// the same stored outages, and so reach the same time.
function runDeadline(tx: Batch, records: Records, slot: Slot<unknown>): void {
  const deadline = records.table.deadline!;
  const { key, value } = slot;
  if (deadline.setAt) {
    const dueAt = postponed(tx, deadline.dueAt(value, key)!, deadline.setAt(value, key));
    if (dueAt > tx.now) return records.schedule(slot, dueAt);
  }
  const writes = tx.journal.writes.length;
  try {
    tx.attempt(() => deadline.onDue(tx, value, key));
  } catch (cause) {
    const message = `the deadline of ${quote(key)} in ${quote(records.table.name)} threw, and will be tried again: ${messageOf(cause)}`;
    tx.host.onError(new LobbyError('DEADLINE_FAILED', message, { cause }));
  }
  if (tx.journal.writes.length === writes) records.schedule(slot, tx.now + RERUN_MS);
}
