import type { Table } from '@lobby-sdk/core';
import { askAfter } from '../lobby/hooks.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { toMatch, type MatchedRoom } from '../matches/match.js';
import type { PluginParts } from './plugin.js';

const MATCH_HOOKS = ['onMatchStart', 'onMatchEnter', 'onMatchRelease', 'onMatchEnd'] as const;
type MatchHook = (typeof MATCH_HOOKS)[number] | 'launch';
type HookCall = readonly [hook: MatchHook, playerIds: readonly string[]];

/**
 * What happened to a match on processes that lack a plugin, as old ones do while a deploy adds it.
 * A process that has the plugin calls its hooks in the next commit.
 */
export interface MissedHooks {
  readonly plugin: string;
  readonly matchId: string;
  readonly at: number;
  readonly calls: readonly HookCall[];
}

const NOBODY: readonly string[] = [];

export function hasMatchHooks(parts: PluginParts): boolean {
  return parts.launches !== undefined || MATCH_HOOKS.some((hook) => parts[hook]);
}

/** Tells every plugin that any process has. */
export function callMatchHooks(
  tx: LobbyTransaction,
  hook: MatchHook,
  room: MatchedRoom,
  playerIds = NOBODY,
): void {
  const { base, tables, matchHooks } = tx;
  if (matchHooks.size > 0)
    for (const parts of matchHooks.values()) call(tx, parts, room, [hook, playerIds]);
  if (base.count(tables.plugins) === 0) return;
  for (const [plugin, { isMissing }] of base.entries(tables.plugins))
    if (!isMissing && !matchHooks.has(plugin)) storeMissed(tx, plugin, room, [hook, playerIds]);
}

/** Has one plugin launch a match, on this process or on one that has it. */
export function callLaunch(tx: LobbyTransaction, plugin: string, room: MatchedRoom): void {
  const parts = tx.matchHooks.get(plugin);
  if (parts) call(tx, parts, room, ['launch', NOBODY]);
  else storeMissed(tx, plugin, room, ['launch', NOBODY]);
}

export function missedHookTable(tx: LobbyTransaction): Table<MissedHooks> {
  return {
    name: 'missedHooks',
    deadline: {
      dueAt: ({ plugin, at }) => (tx.matchHooks.has(plugin) ? at : at + tx.settings.historyMs),
      onDue(base, { plugin, matchId, calls }, key) {
        base.delete(tx.enter(base).tables.missedHooks, key);
        const parts = tx.matchHooks.get(plugin);
        for (const missed of parts ? calls : []) {
          const room = tx.match(matchId);
          const isOutdated = room?.match.endedAt !== undefined && missed[0] !== 'onMatchEnd';
          if (room && !isOutdated) call(tx, parts!, room, missed);
        }
      },
    },
  };
}

function call(
  { base }: LobbyTransaction,
  parts: PluginParts,
  room: MatchedRoom,
  [hook, playerIds]: HookCall,
): void {
  if (hook === 'launch') parts.launches?.launch(base, toMatch(room));
  else if (hook === 'onMatchEnter') parts.onMatchEnter?.(base, toMatch(room), playerIds);
  else parts[hook]?.(base, toMatch(room));
}

function storeMissed(
  tx: LobbyTransaction,
  plugin: string,
  { match: { id: matchId } }: MatchedRoom,
  missed: HookCall,
): void {
  const { base, tables } = tx;
  const key = JSON.stringify([plugin, matchId]);
  const calls = [...(base.get(tables.missedHooks, key)?.calls ?? []), missed];
  base.put(tables.missedHooks, key, { plugin, matchId, at: tx.now, calls });
  askAfter(tx, tables.plugins, plugin);
}
