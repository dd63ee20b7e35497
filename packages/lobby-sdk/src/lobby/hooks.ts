import { LobbyError, type Table } from '@lobby-sdk/core';
import { quote } from '@lobby-sdk/core/internal';
import { freeMatchesOf } from '../matches/launch.js';
import { refill } from '../rooms/refill.js';
import type { LobbyTransaction } from './transaction.js';

const DAY_MS = 24 * 60 * 60_000;
const FORGOTTEN_MS = 7 * DAY_MS;
const ANSWER_MS = 60_000;

/**
 * Says that some process has `onMatch`, a plugin's `onOutcome` or a plugin's match hooks, so that
 * processes without it still store its work. One that no process has had for a week is forgotten.
 */
export interface Hook {
  readonly seenAt: number;
  /** Set by processes that answer questions. Those of the first release do not. */
  readonly answers?: true;
  /** When a process without it asked whether any still has it. One that has answers by renewing it. */
  readonly askedAt?: number;
  /** Set when that went unanswered, as after a deploy that removed it. Players no longer wait for it. */
  readonly isMissing?: true;
  /** For a plugin, the modes whose matches it launches. */
  readonly launches?: readonly string[];
}

export const LAUNCH_HOOK = 'onMatch';

/** This process's own hooks, by name, as their records describe them. */
type OwnHooks = ReadonlyMap<string, Pick<Hook, 'launches'>>;

function ownJobHooks({ settings, tables }: LobbyTransaction): OwnHooks {
  const names = [...(settings.onMatch ? [LAUNCH_HOOK] : []), ...tables.outcomes.own.keys()];
  return new Map(names.map((name) => [name, {}]));
}

function ownPlugins({ matchHooks }: LobbyTransaction): OwnHooks {
  return new Map(
    [...matchHooks].map(([name, parts]) => [name, { launches: parts.launches?.modes }]),
  );
}

/** `onMatch` and plugins' `onOutcome`, by the name of their job. */
export function hookTable(tx: LobbyTransaction): Table<Hook> {
  return announcementTable(tx, 'hooks', ownJobHooks, {
    onMissing() {
      const message = `no process has had onMatch for ${ANSWER_MS} ms, so players are no longer held for it. Start one that has it, unless you removed it on purpose.`;
      tx.report(new LobbyError('HOOK_MISSING', message));
      for (const mode of tx.settings.modes.keys()) refill(tx, mode);
    },
    onForgotten: (name) => name !== LAUNCH_HOOK && tx.tables.outcomes.abandon(name),
  });
}

/** The plugins that have match hooks, by name. */
export function pluginTable(tx: LobbyTransaction): Table<Hook> {
  return announcementTable(tx, 'plugins', ownPlugins, {
    onMissing(name) {
      const count = freeMatchesOf(tx, name);
      if (count === 0) return;
      const message = `no process has the plugin ${quote(name)} any more, so the players of its ${count} matches were freed. Those matches that it had launched can still be finished.`;
      tx.report(new LobbyError('HOOK_MISSING', message));
    },
  });
}

function announcementTable(
  tx: LobbyTransaction,
  name: string,
  ownOf: (tx: LobbyTransaction) => OwnHooks,
  { onMissing, onForgotten }: { onMissing(key: string): void; onForgotten?(key: string): unknown },
): Table<Hook> {
  const isAsking = ({ askedAt, isMissing }: Hook): boolean => askedAt !== undefined && !isMissing;
  let own: OwnHooks | undefined;
  const table: Table<Hook> = {
    name,
    deadline: {
      dueAt(hook, key) {
        if ((own ??= ownOf(tx)).has(key)) return hook.askedAt ?? hook.seenAt + DAY_MS;
        return isAsking(hook) ? hook.askedAt! + ANSWER_MS : hook.seenAt + FORGOTTEN_MS;
      },
      setAt: (hook, key) => (isAsking(hook) && !own!.has(key) ? hook.askedAt! : Infinity),
      onDue(base, hook, key) {
        tx.enter(base);
        if (own!.has(key))
          return base.put(table, key, { seenAt: base.now, answers: true, ...own!.get(key) });
        if (isAsking(hook)) {
          base.put(table, key, { ...hook, isMissing: true });
          return onMissing(key);
        }
        base.delete(table, key);
        onForgotten?.(key);
      },
    },
  };
  return table;
}

export function announceHooks(tx: LobbyTransaction): void {
  const { base, tables } = tx;
  const announce = (table: Table<Hook>, own: OwnHooks): void => {
    for (const [key, hook] of own) {
      const stored = base.get(table, key);
      if (!stored?.answers || String(stored.launches) !== String(hook.launches))
        base.put(table, key, { seenAt: tx.now, answers: true, ...hook });
    }
  };
  announce(tables.hooks, ownJobHooks(tx));
  announce(tables.plugins, ownPlugins(tx));
}

/** Asks whether any process still has a hook that this one lacks. Call it when storing work for it. */
export function askAfter({ base }: LobbyTransaction, table: Table<Hook>, key: string): void {
  const hook = base.get(table, key);
  if (hook?.answers && hook.askedAt === undefined)
    base.put(table, key, { ...hook, askedAt: base.now });
}

/** The plugins that launch matches on other processes, and not on this one. */
export function foreignLaunchers({ base, tables, matchHooks }: LobbyTransaction): string[] {
  return [...base.entries(tables.plugins)]
    .filter(([name, { launches, isMissing }]) => launches && !isMissing && !matchHooks.has(name))
    .map(([name]) => name);
}
