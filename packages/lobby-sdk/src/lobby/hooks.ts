import type { Table } from '@lobby-sdk/core';
import type { LobbyTransaction } from './transaction.js';

const DAY_MS = 24 * 60 * 60_000;
const FORGOTTEN_MS = 7 * DAY_MS;

/**
 * Says that some process has `onMatch`, or a plugin's `onOutcome`, so that processes without it
 * still store its jobs. A hook that no process has had for a week is taken to be gone for good.
 */
export interface Hook {
  readonly seenAt: number;
}

export const LAUNCH_HOOK = 'onMatch';

function ownHooks({ settings, tables }: LobbyTransaction): string[] {
  return [...(settings.onMatch ? [LAUNCH_HOOK] : []), ...tables.outcomes.own.keys()];
}

export function hookTable(tx: LobbyTransaction): Table<Hook> {
  return {
    name: 'hooks',
    deadline: {
      dueAt: (hook, name) => hook.seenAt + (ownHooks(tx).includes(name) ? DAY_MS : FORGOTTEN_MS),
      onDue(base, _hook, name) {
        if (ownHooks(tx).includes(name)) base.put(tx.tables.hooks, name, { seenAt: base.now });
        else base.delete(tx.tables.hooks, name);
      },
    },
  };
}

export function announceHooks(tx: LobbyTransaction): void {
  const { base, tables } = tx;
  for (const name of ownHooks(tx)) {
    if (!base.get(tables.hooks, name)) base.put(tables.hooks, name, { seenAt: tx.now });
  }
}
