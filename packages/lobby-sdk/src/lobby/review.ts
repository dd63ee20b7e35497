import type { Table } from '@lobby-sdk/core';
import { isTakenBy } from '../tickets/join.js';
import { removeQueued } from '../tickets/removal.js';
import type { TicketRecord } from '../tickets/ticket.js';
import { askAfter, foreignLaunchers } from './hooks.js';
import type { LobbyTransaction } from './transaction.js';

const REVIEW_MS = 10 * 60_000;
const EVERY_MS = 10_000;
const CHECKS_AT_ONCE = 500;

/**
 * After a deploy, a queued ticket may be one that the lobby would no longer let in, such as a party
 * too large for the new teams, and a match may wait for a plugin that has gone. The process that
 * opened the lobby last looks for those, and goes on looking while old processes may still be running.
 */
export interface Review {
  readonly by: string;
  readonly at: number;
  readonly until: number;
}

export function startReview({ base, tables, partition, now }: LobbyTransaction): void {
  base.put(tables.review, '', { by: partition.processId, at: now, until: now + REVIEW_MS });
}

export function reviewTable(tx: LobbyTransaction): Table<Review> {
  const passed = new WeakSet<TicketRecord>();
  return {
    name: 'review',
    deadline: {
      dueAt: ({ by, at, until }) => (by === tx.partition.processId ? at : until),
      onDue(base, review) {
        const unchecked: TicketRecord[] = [];
        const isOurs = review.by === tx.enter(base).partition.processId;
        for (const [, ticket] of isOurs ? base.entries(tx.tables.queue) : [])
          if (!passed.has(ticket) && unchecked.push(ticket) === CHECKS_AT_ONCE) break;
        for (const ticket of unchecked) {
          if (ticket.modes.some((mode) => isTakenBy(tx, mode, ticket))) passed.add(ticket);
          else if (tx.queued(ticket.id)) removeQueued(tx, ticket, 'options-changed');
        }
        for (const name of isOurs ? foreignLaunchers(tx) : [])
          askAfter(tx, tx.tables.plugins, name);
        const at = tx.now + (unchecked.length === CHECKS_AT_ONCE ? 1 : EVERY_MS);
        if (at < review.until) base.put(tx.tables.review, '', { ...review, at });
        else base.delete(tx.tables.review, '');
      },
    },
  };
}
