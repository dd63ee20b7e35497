import type { Match, Player, Room, Ticket } from '@lobby-sdk/core';
import { copyJson } from '@lobby-sdk/core/internal';
import type { Location } from './location.js';

/** What anyone may know of a player. */
export type PublicPlayer = Pick<Player, 'id' | 'name' | 'platform'>;

/** A room as a client may see it. Only those seated in it get its `code` and `matchId`. */
export type PublicRoom = Omit<Room, 'players' | 'priority'> & { players: PublicPlayer[] };

/** A ticket as a client may see it. */
export type PublicTicket = Pick<Ticket, 'id' | 'modes' | 'enqueuedAt' | 'expiresAt'> & {
  players: PublicPlayer[];
};

/**
 * A match as a client may see it. Only those still in it get its `connection`. While it is
 * `anonymous`, `players` and `roles` hold only the viewer's party, and `teams` is empty.
 */
export type PublicMatch = Omit<
  Match,
  'players' | 'teams' | 'parties' | 'seed' | 'quality' | 'result' | 'forfeited' | 'wasLaunched'
> & {
  players: PublicPlayer[];
  teams: PublicPlayer[][];
  /** The result's ranks and scores. */
  result?: { ranks?: number[]; scores?: number[] };
};

/** A player's location as that player may see it. */
export type PublicLocation = Omit<Location, 'ticket' | 'room' | 'match'> & {
  ticket?: PublicTicket;
  room?: PublicRoom;
  match?: PublicMatch;
};

const MATCH_FIELDS = [
  'id',
  'roomId',
  'mode',
  'state',
  'abandoned',
  'excused',
  'anonymous',
  'backfilled',
  'rated',
  'startedAt',
  'endedAt',
  'region',
  'roles',
  'roomData',
  'stages',
  'reason',
] as const;

/**
 * Keeps only the fields that one client may see: never a rating, pings, an avoid list, a player's
 * `data`, or a match's seed or quality. Fields are allowed by name, so a new one stays hidden.
 * @param playerId - Who is looking. Leave it out for a spectator.
 */
export function publicView(value: Match, playerId?: string): PublicMatch;
/** A room for one client. */
export function publicView(value: Room, playerId?: string): PublicRoom;
/** A ticket for one client. */
export function publicView(value: Ticket, playerId?: string): PublicTicket;
/** What `locate(playerId)` answered, for that same player. */
export function publicView(value: Location, playerId: string): PublicLocation;
export function publicView(
  value: Match | Room | Ticket | Location,
  playerId?: string,
): PublicMatch | PublicRoom | PublicTicket | PublicLocation {
  if (!('players' in value)) {
    const { ticket, room, match } = value;
    return {
      ...pick(value, ['state', 'stage', 'reason', 'disconnectedUntil', 'plugins']),
      ...(ticket && { ticket: publicView(ticket, playerId) }),
      ...(room && { room: publicView(room, playerId) }),
      ...(match && { match: publicView(match, playerId) }),
    };
  }
  const players = visiblePlayers(value, playerId).map(publicPlayer);
  const isMember = players.some(({ id }) => id === playerId);
  if ('teams' in value) {
    const { abandoned, excused = [], anonymous, roles, result, teams } = value;
    const isPresent = isMember && ![...abandoned, ...excused].includes(playerId!);
    return {
      ...pick(value, MATCH_FIELDS),
      ...(isPresent && pick(value, ['connection'])),
      ...(result && { result: pick(result, ['ranks', 'scores']) }),
      ...(anonymous &&
        roles && { roles: Object.fromEntries(players.map(({ id }) => [id, roles[id]!])) }),
      players,
      teams: anonymous ? [] : teams.map((team) => team.map(publicPlayer)),
    };
  }
  if ('modes' in value)
    return { ...pick(value, ['id', 'modes', 'enqueuedAt', 'expiresAt']), players };
  return {
    ...pick(value, ['id', 'mode', 'kind', 'capacity', 'state', 'name', 'data', 'anonymous']),
    ...(isMember && pick(value, ['code', 'matchId'])),
    players,
  };
}

function visiblePlayers(value: Match | Room | Ticket, playerId?: string): readonly Player[] {
  if (!('anonymous' in value && value.anonymous)) return value.players;
  const party =
    'parties' in value ? value.parties.find((ids) => ids.includes(playerId!)) : undefined;
  return value.players.filter(({ id }) => id === playerId || party?.includes(id));
}

function publicPlayer(player: Player): PublicPlayer {
  return pick(player, ['id', 'name', 'platform']);
}

function pick<T, Key extends keyof T>(source: T, keys: readonly Key[]): Pick<T, Key> {
  const picked = {} as Pick<T, Key>;
  for (const key of keys) if (source[key] !== undefined) picked[key] = copyJson(source[key]);
  return picked;
}
