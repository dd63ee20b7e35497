import { kindOf, type ErrorCode, type ErrorKind } from './error-codes.js';

// The ESM and CJS builds each hold a copy of the class, so `instanceof` goes by a shared brand.
const brand = Symbol.for('lobby-sdk.LobbyError');
const refusalBrand = Symbol.for('lobby-sdk.Refusal');

/**
 * The one error class of every package. Branch on {@link LobbyError.code}; the message names the
 * cause and the remedy, and may change between releases.
 */
export class LobbyError extends Error {
  override readonly name: string = 'LobbyError';
  /**
   * A stable name for what went wrong, such as `PARTY_TOO_LARGE`. Its type lists the SDK's codes, so
   * that a misspelt one does not compile. It may also hold one of yours: see {@link LobbyError.hasCode}.
   */
  readonly code: ErrorCode;
  /**
   * What sort of failure it is. It follows from the code, except that a {@link Refusal} is always
   * `refused`, and a hook, stage or strategy that throws anything else causes an `internal` one.
   */
  readonly kind: ErrorKind;
  /** Facts a program can act on, such as when a ban ends. */
  readonly details?: Readonly<Record<string, unknown>>;

  /**
   * `message` is given without the code, which is put in front of it. Set `kind` to keep the error
   * from clients whatever its code.
   */
  constructor(
    code: ErrorCode | (string & {}),
    message: string,
    options?: { cause?: unknown; details?: Record<string, unknown>; kind?: 'internal' },
  ) {
    super(`${code}: ${message}`, options);
    this.code = code as ErrorCode;
    this.kind = options?.kind ?? kindOf(code);
    if (options?.details) this.details = options.details;
  }

  /** Whether it has this code, which may be one of your own. */
  hasCode(code: string): boolean {
    return this.code === code;
  }

  /** Recognises errors made by any copy of this package. A subclass matches only its own instances. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== LobbyError) return Function.prototype[Symbol.hasInstance].call(this, value);
    return typeof value === 'object' && value !== null && brand in value;
  }
}
Object.defineProperty(LobbyError.prototype, brand, { value: true });

/**
 * Turns a player's request away, in words that the player may read. Throw it from `admit`, a stage's
 * `act` or a gateway's `calls`. Anything else that they throw is kept from clients, and reported.
 *
 * @example
 * ```ts
 * import { Refusal, type Plugin } from 'lobby-sdk';
 *
 * export const namedOnly: Plugin = {
 *   name: 'namedOnly',
 *   admit({ players }) {
 *     if (players.some(({ name }) => !name)) throw new Refusal('Choose a name first.');
 *   },
 * };
 * ```
 */
export class Refusal extends LobbyError {
  override readonly name: string = 'Refusal';
  override readonly kind: ErrorKind = 'refused';

  /**
   * Without a `code`, the caller gets `TICKET_REFUSED` from `admit`, `INVALID_ACTION` from a stage,
   * and otherwise `REFUSED`. The player sees `details` too.
   */
  constructor(message: string, options?: { code?: string; details?: Record<string, unknown> }) {
    super(options?.code ?? 'REFUSED', message, { details: options?.details });
  }

  /** Recognises refusals made by any copy of this package. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== Refusal) return super[Symbol.hasInstance](value);
    return typeof value === 'object' && value !== null && refusalBrand in value;
  }
}
Object.defineProperty(Refusal.prototype, refusalBrand, { value: true });

/** A {@link LobbyError}'s message without the code in front of it. */
export function wordingOf({ code, message }: LobbyError): string {
  return message.slice(code.length + 2);
}

/** The message of anything that was thrown, for quoting in another error. */
export function messageOf(thrown: unknown): string {
  try {
    return String(thrown instanceof Error ? thrown.message : thrown);
  } catch {
    return 'a value that cannot be printed';
  }
}

/** Shows a user's text in a message: quoted, escaped, and cut short when long. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

/** Whether an error says only that the lobby could not answer just now. */
export function isTransient(error: unknown): boolean {
  return error instanceof LobbyError && kindOf(error.code) === 'transient';
}
