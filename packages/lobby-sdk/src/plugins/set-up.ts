import { memoryStore } from '@lobby-sdk/adapters-memory';
import { LobbyError, type Command } from '@lobby-sdk/core';
import { invalidOption, quote } from '@lobby-sdk/core/internal';
import type { Lobby } from '../lobby/lobby.js';
import type { LobbyTransaction } from '../lobby/transaction.js';
import type { Measurements } from '../metrics/measurements.js';
import { parseRequest, type TicketRequest } from '../tickets/input.js';
import { commandsOf, requireOwnName } from './commands.js';
import { hasMatchHooks } from './match-hooks.js';
import type { ClearedTicket, Plugin, PluginContext } from './plugin.js';

/** Calls each plugin's `setup`, and adds the parts that it returns to the lobby. */
export function setUpPlugins(
  tx: LobbyTransaction,
  lobby: Lobby,
  measurements: Measurements,
  run: <Result>(command: Command<Result>) => Promise<Result>,
  admit: (request: TicketRequest) => Promise<TicketRequest>,
  settle: (plugin: Plugin, playerIds: readonly string[]) => Promise<void>,
): void {
  const { plugins, name, clock, storeTiming, store = memoryStore() } = tx.settings;
  const modes = [...tx.settings.modes.values()];
  for (const plugin of plugins) {
    const context: PluginContext = {
      name,
      lobby,
      modes: modes.map((mode) => mode.shape),
      openModes: modes.filter((mode) => mode.backfill || mode.dropIn).map((mode) => mode.name),
      clock,
      store,
      storeTiming,
      run,
      now: () => tx.partition.now(),
      report: tx.report,
      admit: async (players, options) =>
        admit(parseRequest(tx.settings, players, options, false)) as Promise<
          ClearedTicket & TicketRequest
        >,
      settleOutcomes: async (playerIds) => settle(plugin, playerIds),
      commands: commandsOf(tx, plugin),
      measure(name, value, labels) {
        requireOwnName(plugin, name);
        measurements.add(name, value, labels);
      },
    };
    tx.pluginContexts.set(plugin, context);
    const parts = plugin.setup?.(context);
    if (!parts) continue;
    for (const table of parts.tables ?? []) requireOwnName(plugin, table.name);
    for (const job of parts.jobs ?? []) requireOwnName(plugin, job.options.name);
    tx.extensions.push(parts);
    if (hasMatchHooks(parts)) tx.matchHooks.set(plugin.name, parts);
    for (const mode of parts.launches?.modes ?? []) addLauncher(tx, mode, plugin.name);
  }
  if (tx.settings.onMatch && modes.every((mode) => tx.launchers.has(mode.name))) {
    const message = `onMatch will never be called, because the plugin ${quote(tx.launchers.get(modes[0]!.name)!)} launches every mode. Give that plugin the "modes" that it serves, or listen to "match:launched" instead.`;
    process.emitWarning(new LobbyError('UNUSED_OPTION', message));
  }
}

function addLauncher({ launchers }: LobbyTransaction, mode: string, plugin: string): void {
  const other = launchers.get(mode);
  if (other === undefined) return void launchers.set(mode, plugin);
  const reason = `${quote(other)} and ${quote(plugin)} both launch the mode ${quote(mode)}. Give each its own modes`;
  throw invalidOption('options.plugins', reason);
}
