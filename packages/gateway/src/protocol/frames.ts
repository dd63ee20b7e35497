/** The version that `hello` must name. It changes only when an older client would break. */
export const PROTOCOL_VERSION = 1;

/** Why the gateway closed a socket. After a code from 4000 to 4099, trying again will not help. */
export const CLOSE_CODES = {
  GOING_AWAY: 1001,
  BAD_FRAME: 4000,
  UNAUTHENTICATED: 4001,
  REPLACED: 4002,
  UNSUPPORTED_VERSION: 4003,
  KICKED: 4004,
  AUTH_TIMEOUT: 4100,
  RATE_LIMITED: 4101,
  UNAVAILABLE: 4102,
} as const;

export type CloseReason = keyof typeof CLOSE_CODES;

/** After `hello` fails with one of these codes a client tries again. Any other is final. */
export const RETRY_HELLO = /^(INTERNAL|UNAVAILABLE|OUTCOME_UNKNOWN|RATE_LIMITED)$/;

/** A `LobbyError` as it travels. */
export interface WireError {
  code: string;
  message: string;
  details?: Readonly<Record<string, unknown>>;
}

/** What the gateway sends: a reply if it has an `id`, or else a push. */
export type ServerFrame =
  | { id: number; result?: unknown; error?: WireError }
  | { event: string; data: unknown; unchanged?: string[] };
