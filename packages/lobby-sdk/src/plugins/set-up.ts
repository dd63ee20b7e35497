import { copyJson, LobbyError, quote, type Command } from '@lobby-sdk/core';
import type { Lobby } from '../lobby/lobby.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { cancel } from '../matches/end.js';
import { toMatch } from '../matches/match.js';
import type { Measurements } from '../metrics/measurements.js';
import { depart } from '../tickets/leave.js';
import { locate } from '../tickets/locate.js';
import type { LobbyCommands, Plugin } from './plugin.js';

/** Calls each plugin's `setup`, and adds the parts that it returns to the lobby. */
export function setUpPlugins(
  tx: LobbyTransaction,
  lobby: Lobby,
  measurements: Measurements,
  run: <Result>(command: Command<Result>) => Promise<Result>,
): void {
  const { plugins, name, clock } = tx.settings;
  const modes = [...tx.settings.modes.values()].map((mode) => mode.shape);
  for (const plugin of plugins) {
    const parts = plugin.setup?.({
      name,
      lobby,
      modes,
      clock,
      run,
      commands: commandsOf(tx, plugin),
      measure(name, value, labels) {
        requireOwnName(plugin, name);
        measurements.add(name, value, labels);
      },
    });
    if (!parts) continue;
    for (const table of parts.tables ?? []) requireOwnName(plugin, table.name);
    for (const job of parts.jobs ?? []) requireOwnName(plugin, job.options.name);
    tx.extensions.push(parts);
  }
}

function commandsOf(tx: LobbyTransaction, plugin: Plugin): LobbyCommands {
  return {
    getMatch(base, matchId) {
      const room = tx.enter(base).match(matchId);
      return room && toMatch(room);
    },
    locate: (base, playerId) => locate(tx.enter(base), playerId),
    cancel: (base, matchId, options) => cancel(tx.enter(base), matchId, options),
    noShow: (base, playerId) => depart(tx.enter(base), playerId, 'no-show', 'no-show'),
    emit(base, name, payload) {
      requireOwnName(plugin, name);
      tx.enter(base).emit({ type: 'plugin', name, payload: copyJson(payload) });
    },
  };
}

function requireOwnName(plugin: Plugin, name: string): void {
  if (name.startsWith(`${plugin.name}:`)) return;
  const message = `the plugin ${quote(plugin.name)} uses the name ${quote(name)}. Its tables, jobs and events must start with ${quote(`${plugin.name}:`)}.`;
  throw new LobbyError('PLUGIN_FAILED', message);
}
