import { LobbyError } from '@lobby-sdk/core';
import { jobNamed, quote } from '@lobby-sdk/core/internal';
import type { MissedHooks } from '../../model/plugins/records.js';
import type { LobbyState } from '../../model/state.js';
import { tables } from '../../model/tables.js';
import type { LobbyTable, LobbyTransaction } from '../../model/transaction.js';

const ABANDONED_KEPT_MS = 7 * 24 * 60 * 60_000;
const DELETED_AT_ONCE = 1000;

export function missedHookTable({ parts, settings }: LobbyState): LobbyTable<MissedHooks> {
  return {
    ...tables.missedHooks,
    deadline: {
      dueAt: ({ plugin, at }) => (parts.matchHooks.has(plugin) ? at : at + settings.historyMs),
      onDue(tx, { plugin, matchId, calls }, key) {
        tx.delete(tables.missedHooks, key);
        if (!parts.matchHooks.has(plugin)) return;
        for (const [hook, playerIds] of calls)
          tx.note({ type: 'hookDue', call: { plugin, hook, matchId, playerIds } });
      },
    },
  };
}

/**
 * Called when no process has had a plugin for a week. Its outcomes are kept for another week, and
 * then deleted.
 */
export function abandonOutcomes(tx: LobbyTransaction, hook: string): void {
  if (tx.count(jobNamed(hook).table) > 0)
    tx.put(tables.abandonedHooks, hook, tx.now + ABANDONED_KEPT_MS);
}

export const abandonedHookTable: LobbyTable<number> = {
  ...tables.abandonedHooks,
  deadline: {
    dueAt: (at) => at,
    onDue(tx, _at, hook) {
      const job = jobNamed(hook);
      const left = tx.get(tables.hooks, hook) ? 0 : tx.count(job.table);
      if (left <= DELETED_AT_ONCE) tx.delete(tables.abandonedHooks, hook);
      let count = Math.min(left, DELETED_AT_ONCE);
      for (const [key] of tx.entries(job.table)) {
        if (count-- === 0) break;
        tx.cancelJob(job, key);
      }
      if (left === 0 || left > DELETED_AT_ONCE) return;
      const message = `no process has had ${quote(hook)} for two weeks, so the outcomes that were stored for it were deleted.`;
      tx.report(new LobbyError('HOOK_MISSING', message));
    },
  },
};
