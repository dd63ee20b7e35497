import { LobbyError } from '@lobby-sdk/core';
import { copyJson, quote } from '@lobby-sdk/core/internal';
import type { LobbyTransaction } from '../lobby/transaction.js';
import { blameUnjudged } from '../matches/blame.js';
import { cancel, requireMatch } from '../matches/end.js';
import { confirmGame } from '../matches/launch.js';
import { toMatch, withMatch } from '../matches/match.js';
import { release } from '../matches/release.js';
import type { TicketRequest } from '../tickets/input.js';
import { wasHindered } from '../tickets/interruptions.js';
import { join } from '../tickets/join.js';
import { depart } from '../tickets/leave.js';
import { lastPlayed, locate } from '../tickets/locate.js';
import { patched } from '../tickets/patches.js';
import { toTicket } from '../tickets/ticket.js';
import { startArrangedMatch } from './arranged-match.js';
import type { ClearedTicket, LobbyCommands, Plugin } from './plugin.js';

export function commandsOf(tx: LobbyTransaction, plugin: Plugin): LobbyCommands {
  return {
    getMatch(base, matchId) {
      const room = tx.enter(base).match(matchId);
      return room && toMatch(room);
    },
    locate: (base, playerId) => locate(tx.enter(base), playerId),
    has: (base, playerId) => tx.enter(base).placeOf(playerId) !== undefined,
    isAbsent: (base, playerId) => base.get(tx.tables.absences, playerId) !== undefined,
    lastMatchId: (base, playerId) =>
      tx.enter(base).placeOf(playerId) ? undefined : lastPlayed(tx, playerId)?.match.id,
    ticketsOf: (base, matchId) =>
      tx
        .enter(base)
        .match(matchId)
        ?.tickets.map((ticket) =>
          toTicket({ ...ticket, players: patched(ticket.players, ticket.overwritten) }),
        ) ?? [],
    enqueue: (base, ticket) =>
      void join(tx.enter(base), ticket as ClearedTicket & TicketRequest, true),
    startMatch: (base, match) => startArrangedMatch(tx.enter(base), match),
    launch(base, matchId, connection) {
      const room = requireMatch(tx.enter(base), matchId, 'launch', 'running', 'released');
      tx.putMatch(blameUnjudged(tx, withMatch(room, { connection: copyJson(connection) })));
      tx.emit({ type: 'launched', matchId });
    },
    cancel: (base, matchId, options) => cancel(tx.enter(base), matchId, options),
    confirm: (base, matchId) => confirmGame(tx.enter(base), matchId),
    release: (base, matchId) => release(tx.enter(base), matchId),
    noShow(base, playerId, { expectedAt = base.now, excused = false } = {}) {
      const place = tx.enter(base).placeOf(playerId);
      const isPlaying = place !== undefined && 'state' in place && place.state === 'in-progress';
      return (
        isPlaying &&
        depart(tx, playerId, 'no-show', 'no-show', excused || wasHindered(tx, playerId, expectedAt))
      );
    },
    emit(base, name, payload) {
      requireOwnName(plugin, name);
      tx.enter(base).emit({ type: 'plugin', name, payload: copyJson(payload) });
    },
  };
}

export function requireOwnName(plugin: Plugin, name: string): void {
  if (name.startsWith(`${plugin.name}:`)) return;
  const message = `the plugin ${quote(plugin.name)} uses the name ${quote(name)}. Its tables, jobs and events must start with ${quote(`${plugin.name}:`)}.`;
  throw new LobbyError('PLUGIN_FAILED', message);
}
