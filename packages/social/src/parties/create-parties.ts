import { randomUUID } from 'node:crypto';
import {
  contractSchema,
  idSchema,
  invalidOption,
  LobbyError,
  parseInput,
  parseOptions,
  quote,
  type Table,
  type Transaction,
} from '@lobby-sdk/core';
import { limits } from 'lobby-sdk';
import { z } from 'zod';
import { approachShape } from '../groups/group.js';
import { groupPart, requireLeader, type Snapshot } from '../groups/group-part.js';
import { members, rosterOf } from '../groups/records.js';
import { Roster } from '../groups/roster.js';
import { byName } from '../part/by-name.js';
import { durationSchema, HOUR_MS } from '../part/durations.js';
import { Errands } from '../part/errands.js';
import type { Depend } from '../part/follow.js';
import { movesIn } from '../part/lobby-signals.js';
import { checkIds } from '../part/ids.js';
import { parsePlayer } from '../part/player.js';
import type { Parties, PartiesOptions, Party } from './party.js';
import { Cancellations, findTicket, type PartyInfo, type PartyLobby } from './tickets.js';

const sizeSchema = z.int().min(1).max(100);
const optionsSchema = z.strictObject({
  ...approachShape,
  lobby: contractSchema<PartyLobby>('lobby', 'enqueue', 'leave', 'locate', 'on').optional(),
  maxSize: sizeSchema.default(8),
  modes: byName(z.strictObject({ maxSize: sizeSchema.optional() })),
  requireReady: z.boolean().default(true),
  inviteTtlMs: durationSchema.default(60_000),
  idleMs: durationSchema.default(12 * HOUR_MS),
});
const modeSchema = idSchema.optional();
const createSchema = z.strictObject({ mode: modeSchema });
const readySchema = z.boolean();
// The lobby checks the rest.
const queueSchema = z.looseObject({
  mode: z.union([idSchema, z.array(idSchema).max(limits.listLength)]).optional(),
});

/** Opens the parties of a store. Nothing is read until a party or a player is used. */
export function createParties(options: PartiesOptions = {}): Parties {
  const settings = parseOptions(optionsSchema, options, 'createParties options');
  const { lobby } = settings;
  const moves = lobby && movesIn(lobby);
  const errands = new Errands();
  const infos: Table<PartyInfo> = {
    name: 'party',
    deadline: {
      dueAt: ({ activeAt }) => activeAt + settings.idleMs,
      onDue: (tx) => roster.disband(tx, undefined),
    },
  };
  const cancellations: Cancellations = new Cancellations(
    lobby,
    infos,
    () => roster.groups,
    errands,
  );
  const roster = new Roster<PartyInfo>(settings, {
    noun: 'party',
    info: infos,
    tables: [cancellations.table as Table<unknown>],
    errands,
    inviteTtlMs: settings.inviteTtlMs,
    capacity: ({ mode }) => maxSizeIn(mode),
    successor: (remaining) => remaining[0]!,
    onChange(tx, by) {
      const { ticket } = tx.get(infos, '')!;
      if (ticket && !ticket.outdated) cancellations.add(tx, ticket, by);
      touch(tx, { ticket: ticket && { ...ticket, outdated: true } });
    },
  });
  const { part, found } = groupPart<PartyInfo, Party>(settings, roster, {
    authorise: requireLeader,
    view,
  });

  function touch(tx: Transaction, changes?: Partial<PartyInfo>): void {
    tx.put(infos, '', { ...tx.get(infos, '')!, ...changes, activeAt: tx.now });
  }

  function maxSizeIn(mode: string | undefined): number {
    const own = mode === undefined ? undefined : settings.modes.get(mode);
    return own?.maxSize ?? settings.maxSize;
  }

  function requireFit(tx: Transaction, mode: string | undefined): void {
    const [size, maxSize] = [tx.count(members), maxSizeIn(mode)];
    if (size <= maxSize) return;
    const where = mode === undefined ? 'without a mode' : `in ${quote(mode)}`;
    const message = `a party holds ${maxSize} at most ${where}, and this one has ${size}. Choose another mode.`;
    throw new LobbyError('PARTY_TOO_LARGE', message);
  }

  function requireLobby(): PartyLobby {
    if (lobby) return lobby;
    throw invalidOption('createParties options.lobby', 'Parties need one to queue');
  }

  // The state is read from the lobby rather than stored, so the two can never disagree.
  async function view(snapshot: Snapshot<PartyInfo>, depend?: Depend): Promise<Party> {
    const { leaderId, mode, ticket } = snapshot.info;
    if (moves) for (const playerId of ticket?.playerIds ?? []) depend?.(moves, playerId);
    const location = lobby && ticket && (await findTicket(lobby, ticket));
    const isQueueing = location && !ticket.outdated;
    return {
      id: snapshot.id,
      leaderId,
      members: snapshot.members.map(({ player: { id, name }, ready = false, joinedAt }) => ({
        id,
        ...(name !== undefined && { name }),
        ready,
        joinedAt,
      })),
      invited: snapshot.invited,
      ...(mode !== undefined && { mode }),
      maxSize: maxSizeIn(mode),
      state: location?.match ? 'in-match' : isQueueing ? 'queueing' : 'idle',
      ...(location?.match && { matchId: location.match.id }),
    };
  }

  return {
    ...part,
    async create(who, given = {}) {
      const player = parsePlayer(who);
      const { mode } = parseInput(createSchema, given, 'options');
      return found(player, { leaderId: player.id, mode, activeAt: 0 });
    },
    async update(who) {
      const player = parsePlayer(who);
      await roster.act(player.id, (tx, _info, member) =>
        tx.put(members, player.id, { ...member, player }),
      );
    },
    async setReady(playerId, ready) {
      checkIds({ playerId });
      parseInput(readySchema, ready, 'ready');
      await roster.act(playerId, (tx, _info, member) => {
        tx.put(members, playerId, { ...member, ready });
        touch(tx);
      });
    },
    async setMode(playerId, mode) {
      checkIds({ playerId });
      parseInput(modeSchema, mode, 'mode');
      await roster.act(playerId, (tx, info, actor) => {
        requireLeader(info, actor, 'set the mode');
        requireFit(tx, mode);
        touch(tx, { mode });
      });
    },
    async queue(playerId, given = {}) {
      checkIds({ playerId });
      const wanted = parseInput(queueSchema, given, 'options');
      const target = requireLobby();
      const fresh = randomUUID();
      const { partyId, players, mode, asked } = await roster.act(playerId, (tx, info, actor) => {
        requireLeader(info, actor, 'queue');
        const mode = wanted.mode ?? info.mode;
        for (const name of [mode].flat()) requireFit(tx, name);
        const everyone = rosterOf(tx);
        const unready = everyone.filter((member) => member !== actor && !member.ready);
        if (settings.requireReady && unready.length > 0) {
          const playerIds = unready.map(({ player }) => player.id);
          const message = `the party waits for ${playerIds.map(quote).join(', ')} to be ready.`;
          throw new LobbyError('NOT_READY', message, { details: { playerIds } });
        }
        const players = everyone.map(({ player }) => player);
        const token = info.ticket && !info.ticket.outdated ? info.ticket.token : fresh;
        const asked = { token, playerIds: players.map(({ id }) => id), askedAt: tx.now };
        touch(tx, { ticket: asked });
        return { partyId: tx.key, players, mode, asked };
      });

      const ticket = await target.enqueue(players, { ...wanted, mode });
      const stands = await roster.change(partyId, (tx) => {
        const current = tx.get(infos, '')?.ticket;
        const stands = current?.token === asked.token && !current.outdated;
        if (stands) touch(tx, { ticket: { ...asked, id: ticket.id } });
        else cancellations.add(tx, { ...asked, id: ticket.id }, undefined);
        return stands;
      });
      if (stands) return ticket;
      throw new LobbyError('PARTY_CHANGED', 'the members changed meanwhile. Queue again.');
    },
    async unqueue(playerId) {
      checkIds({ playerId });
      const target = requireLobby();
      const ticket = await roster.act(playerId, (_tx, info) => info.ticket);
      const ticketId = ticket && (ticket.id ?? (await findTicket(target, ticket))?.ticket!.id);
      return ticketId !== undefined && target.leave(playerId, { ticketId });
    },
  };
}
