import { LobbyError, quote, Refusal, wordingOf } from '@lobby-sdk/core';

/** A failure as a client may see it. */
export interface PublicError {
  /** A stable name for what went wrong. */
  code: string;
  /** English, without the code in front of it. */
  message: string;
  /** Facts a program can act on, such as when a ban ends. */
  details?: Readonly<Record<string, unknown>>;
}

/** The codes whose messages and details are written for players. A code that is missing is hidden. */
const FOR_PLAYERS: ReadonlySet<string> = new Set([
  // Any request
  'INVALID_ARGUMENT',
  'RATE_LIMITED',
  'UNAUTHENTICATED',
  'UNKNOWN_METHOD',
  'UNSUPPORTED_VERSION',
  // Tickets and rooms
  'ABORTED',
  'ALREADY_JOINED',
  'MODE_REQUIRED',
  'PARTY_TOO_LARGE',
  'QUEUE_FULL',
  'ROOM_FULL',
  'ROOM_NOT_FOUND',
  'TICKET_EXPIRED',
  'TICKET_REFUSED',
  'TICKET_REMOVED',
  'TOO_FEW_PLAYERS',
  'TOO_MANY_ROOMS',
  'UNKNOWN_MODE',
  'UNKNOWN_REGION',
  // Stages and matches
  'MATCH_IN_PROGRESS',
  'MATCH_NOT_FINISHED',
  'MATCH_NOT_FOUND',
  'NOT_IN_MATCH',
  'NOT_IN_STAGE',
  'NOT_POST_MATCH',
  'REMATCH_CLOSED',
  'SERVER_NOT_READY',
  // Parties and clans
  'ALREADY_IN_CLAN',
  'ALREADY_IN_PARTY',
  'CLAN_FULL',
  'JOIN_INTERRUPTED',
  'NOT_A_MEMBER',
  'NOT_INVITED',
  'NOT_IN_CLAN',
  'NOT_IN_PARTY',
  'NOT_LEADER',
  'NOT_PERMITTED',
  'NOT_READY',
  'PARTY_CHANGED',
  'PARTY_FULL',
  'TOO_MANY_INVITES',
  'UNKNOWN_ROLE',
  // Friends and conduct
  'ALREADY_REPORTED',
  'BLOCKED',
  'NOT_RECENT',
  'NO_REQUEST',
  'TOO_MANY_AVOIDED',
  'TOO_MANY_BLOCKED',
  'TOO_MANY_FRIENDS',
  'TOO_MANY_PREFERRED',
  'TOO_MANY_REQUESTS',
  // The finder
  'NOT_ELIGIBLE',
  'NO_APPLICATION',
  'POST_NOT_FOUND',
  'TOO_MANY_APPLICATIONS',
  'TOO_MANY_POSTS',
  // Chat
  'CHANNEL_FULL',
  'DIRECT_REFUSED',
  'MESSAGE_FILTERED',
  'MESSAGE_TOO_LONG',
  'NOT_JOINED',
  'TOO_MANY_CHANNELS',
  'TOO_MANY_MUTES',
]);

const PASSING = /^(STORE_.*|OVERLOADED|CLOSED|ADMIT_TIMEOUT|VOICE_UNAVAILABLE)$/;
// All of a player but pings and roles comes from the server, so a client cannot mend it.
const SERVER_FIELD = /^(player|party\[\d+\])($|\.(?!pings|roles))/;

/**
 * What a client may know of anything that was thrown: a {@link Refusal}, or an error that this SDK
 * wrote for players. The rest becomes `INTERNAL`, or `UNAVAILABLE` if trying again may help.
 * @param viewerId - Who will read it. Only they are told the reason for their penalty.
 * @param onHidden - Hears what the client is not told, for your log.
 */
export function publicError(
  thrown: unknown,
  viewerId?: string,
  onHidden?: (thrown: unknown) => void,
): PublicError {
  if (thrown instanceof LobbyError && isForPlayers(thrown)) return shownTo(thrown, viewerId);
  onHidden?.(thrown);
  const code = thrown instanceof LobbyError ? thrown.code : '';
  if (code === 'OUTCOME_UNKNOWN')
    return { code, message: 'the request may or may not have been applied. Repeat it.' };
  return PASSING.test(code)
    ? { code: 'UNAVAILABLE', message: 'the server cannot do this just now. Try again.' }
    : { code: 'INTERNAL', message: 'the server failed. Its operator has the details.' };
}

function isForPlayers(error: LobbyError): boolean {
  const { code, details, isInternal } = error;
  if (error instanceof Refusal) return true;
  if (isInternal || !FOR_PLAYERS.has(code)) return false;
  return code !== 'INVALID_ARGUMENT' || !SERVER_FIELD.test(String(details?.field));
}

function shownTo(error: LobbyError, viewerId: string | undefined): PublicError {
  const { code, details } = error;
  // A party must learn who holds it up and until when, but not what a moderator wrote.
  if (details?.penaltyId !== undefined && details.playerId !== viewerId) {
    const { playerId, until } = details;
    const message = `${quote(String(playerId))} is under a penalty. Wait for it to end, or go without them.`;
    return { code, message, details: { playerId, until } };
  }
  return { code, message: wordingOf(error), ...(details && { details }) };
}
