import { LobbyError, type Json } from '@lobby-sdk/core';
import { copyJson, idSchema, jsonSchema, quote } from '@lobby-sdk/core/internal';
import { publicView, type Lobby, type RoomQuery } from 'lobby-sdk';
import { z } from 'zod';
import { callFailure } from '../protocol/errors.js';
import type { LobbyRequests } from '../protocol/messages.js';
import { nothing } from '../protocol/params.js';
import type { Session } from '../sessions/session.js';
import { destinationSchema, preferencesSchema, type Choices } from './choices.js';
import { handle, type Handlers, type Part, type PartContext } from './part.js';

const joinSchema = destinationSchema.extend(preferencesSchema.shape);
// The lobby checks the other fields of these two.
const roomQuerySchema = z.looseObject({ limit: z.int().max(100).optional() });
const actionSchema = z.looseObject({ type: idSchema });

type Method = keyof LobbyRequests;

export function lobbyPart({ settings, report }: PartContext, choices: Choices): Part<Method> {
  const { lobby, clock, limits } = settings;
  const calls = new Map(Object.entries(settings.calls));
  const callSchema = z.strictObject({
    name: idSchema,
    data: jsonSchema(limits.maxFrameBytes).optional(),
  });
  // A request can be held up, as when this process stalls, until the player has reconnected elsewhere
  // and is in their next match. So it applies only to the ticket that they had when it arrived.
  const giveUp = (session: Session, call: Lobby['leave' | 'abandon']): Promise<boolean> => {
    const {
      player,
      location: { ticketId },
    } = session;
    const leaving =
      ticketId === undefined
        ? lobby.leave(player.id, { ifWaiting: true })
        : call(player.id, { ticketId });
    return afterLocationPush(session, leaving);
  };
  const handlers: Handlers<Method> = {
    ping: handle(nothing, () => ({ now: clock.now() })),
    join: handle(joinSchema, async (session, given) => {
      const { pings, roles, ...destination } = given;
      const joining = choices.apply(session, given, (player) => lobby.enqueue(player, destination));
      return publicView(await afterLocationPush(session, joining), session.player.id);
    }),
    leave: handle(nothing, (session) => giveUp(session, lobby.leave)),
    abandon: handle(nothing, (session) => giveUp(session, lobby.abandon)),
    explain: handle(nothing, ({ player }) => lobby.explain(player.id)),
    listRooms: handle(roomQuerySchema, async ({ player }, query) => {
      const { rooms, cursor } = await lobby.listRooms(query as RoomQuery);
      return { rooms: rooms.map((room) => publicView(room, player.id)), cursor };
    }),
    act: handle(actionSchema, (session, action) =>
      afterLocationPush(session, lobby.act(session.player.id, action)),
    ),
    call: handle(callSchema, async ({ player }, { name, data }) => {
      const call = calls.get(name);
      if (!call) {
        const message = `the game has no call ${quote(name)}. Add it to the gateway's "calls".`;
        throw new LobbyError('UNKNOWN_METHOD', message);
      }
      try {
        return (await call(copyJson(player), data)) as Json;
      } catch (thrown) {
        throw callFailure(thrown, `the call ${quote(name)}`, report);
      }
    }),
  };
  return { handlers };
}

/** Holds a reply until the location that follows from it has been pushed. */
export async function afterLocationPush<Result>(
  session: Session,
  call: Promise<Result>,
): Promise<Result> {
  const result = await call;
  await session.location.refresh();
  return result;
}
