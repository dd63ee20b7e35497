import { idSchema, LobbyError, parseInput, quote } from '@lobby-sdk/core';
import type { Lobby } from 'lobby-sdk';
import type { ServerPool, ServerRegistration } from 'lobby-sdk/stages';
import { z } from 'zod';

/** Does what a server asked for. The id comes from its credentials, never from the body. */
export type Action = (serverId: string, body: unknown) => Promise<unknown>;

const nothing = z.strictObject({});
const aMatch = z.strictObject({ matchId: idSchema });
// The pool and the lobby check the other fields of these, strictly.
const registration = z.looseObject({ id: z.never('It comes from the token').optional() });
const aMatchAndMore = aMatch.loose();

function action<Schema extends z.ZodType>(
  schema: Schema,
  run: (serverId: string, body: z.output<Schema>) => Promise<unknown>,
): Action {
  return (serverId, body) => run(serverId, parseInput(schema, body, 'body'));
}

export function serverActions(lobby: Lobby, pool: ServerPool): Map<string, Action> {
  // Acknowledging again changes nothing, and fails for any server but the match's own.
  async function requireOwn(serverId: string, matchId: string): Promise<void> {
    try {
      await pool.acknowledge(serverId, matchId);
    } catch (error) {
      if ((error as LobbyError).code !== 'OFFER_WITHDRAWN') throw error;
      // The pool has forgotten an ended match, and nothing can change it, so a repeat may pass.
      if ((await lobby.getMatch(matchId))?.endedAt !== undefined) return;
      const message = `this server does not run the match ${quote(matchId)}.`;
      throw new LobbyError('NOT_YOUR_MATCH', message);
    }
  }

  const actions: Record<string, Action> = {
    register: action(registration, (id, body) =>
      pool.register({ ...body, id } as ServerRegistration),
    ),
    heartbeat: action(nothing, (id) => pool.heartbeat(id)),
    orders: action(nothing, (id) => pool.orders(id)),
    drain: action(nothing, (id) => pool.drain(id)),
    unregister: action(nothing, async (id) => void (await pool.unregister(id))),
    acknowledge: action(aMatch, (id, { matchId }) => pool.acknowledge(id, matchId)),
    decline: action(aMatch, (id, { matchId }) => pool.decline(id, matchId)),
    redeem: action(z.strictObject({ token: z.string() }), (id, { token }) =>
      pool.redeem(id, token),
    ),
    finish: action(aMatchAndMore, async (id, { matchId, ...report }) => {
      await requireOwn(id, matchId);
      await lobby.finish(matchId, report);
    }),
    cancel: action(aMatchAndMore, async (id, { matchId, ...options }) => {
      await requireOwn(id, matchId);
      await lobby.cancel(matchId, options);
    }),
    abandon: action(aMatch.extend({ playerId: idSchema }), async (id, { matchId, playerId }) => {
      await requireOwn(id, matchId);
      const isInIt = (await lobby.locate(playerId))?.room?.matchId === matchId;
      return { abandoned: isInIt && (await lobby.abandon(playerId)) };
    }),
  };
  return new Map(Object.entries(actions));
}
