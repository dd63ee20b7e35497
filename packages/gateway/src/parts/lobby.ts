import {
  copyJson,
  idSchema,
  jsonSchema,
  LobbyError,
  quote,
  type Json,
  type Player,
} from '@lobby-sdk/core';
import { publicView, type RoomQuery } from 'lobby-sdk';
import { z } from 'zod';
import type { Settings } from '../gateway/options.js';
import type { LobbyRequests } from '../protocol/messages.js';
import { nothing } from '../protocol/params.js';
import type { Session } from '../sessions/session.js';
import { handle, type Handlers, type Part } from './part.js';

export const destinationSchema = z.strictObject({
  mode: z.union([idSchema, z.array(idSchema)]).optional(),
  roomId: z.string().optional(),
  code: idSchema.optional(),
  regions: z.array(idSchema).optional(),
});

export const preferencesSchema = z.strictObject({
  pings: z.record(idSchema, z.number().min(0).max(60_000)).optional(),
  roles: z.array(idSchema).optional(),
});

const joinSchema = destinationSchema.extend(preferencesSchema.shape);
// The lobby checks the other fields of these two.
const roomQuerySchema = z.looseObject({ limit: z.int().max(100).optional() });
const actionSchema = z.looseObject({ type: idSchema });

type Method = keyof LobbyRequests;

export function lobbyPart(settings: Settings): Part<Method> {
  const { lobby, clock, limits } = settings;
  const calls = new Map(Object.entries(settings.calls));
  const callSchema = z.strictObject({
    name: idSchema,
    data: jsonSchema(limits.maxFrameBytes).optional(),
  });
  const handlers: Handlers<Method> = {
    ping: handle(nothing, () => ({ now: clock.now() })),
    join: handle(joinSchema, async (session, { pings, roles, ...destination }) => {
      const player = withPreferences(settings, session.player, { pings, roles });
      return publicView(await shown(session, lobby.enqueue(player, destination)), player.id);
    }),
    leave: handle(nothing, (session) => shown(session, lobby.leave(session.player.id))),
    abandon: handle(nothing, (session) => shown(session, lobby.abandon(session.player.id))),
    explain: handle(nothing, ({ player }) => lobby.explain(player.id)),
    listRooms: handle(roomQuerySchema, async ({ player }, query) => {
      const { rooms, cursor } = await lobby.listRooms(query as RoomQuery);
      return { rooms: rooms.map((room) => publicView(room, player.id)), cursor };
    }),
    act: handle(actionSchema, (session, action) =>
      shown(session, lobby.act(session.player.id, action)),
    ),
    call: handle(callSchema, ({ player }, { name, data }) => {
      const call = calls.get(name);
      if (call) return call(copyJson(player), data) as Json;
      const message = `the game has no call ${quote(name)}. Add it to the gateway's "calls".`;
      throw new LobbyError('UNKNOWN_METHOD', message);
    }),
  };
  return { handlers };
}

/** Holds a reply until the location that follows from it has been pushed. */
export async function shown<Result>(session: Session, call: Promise<Result>): Promise<Result> {
  const result = await call;
  await session.tracker.caughtUp();
  return result;
}

export function withPreferences(
  { regions }: Settings,
  player: Player,
  { pings, roles }: z.output<typeof preferencesSchema>,
): Player {
  const known = Object.entries(pings ?? {}).filter(
    ([region]) => !regions || Object.hasOwn(regions, region),
  );
  return {
    ...player,
    ...(known.length > 0 && !player.pings && { pings: Object.fromEntries(known) }),
    ...(roles && !player.roles && { roles }),
  };
}
