// The ESM and CJS builds each hold a copy of the class, so `instanceof` goes by a shared brand.
const brand = Symbol.for('lobby-sdk.LobbyError');

/**
 * The one error class of every package. Branch on {@link LobbyError.code}; the message names the
 * cause and the remedy, and may change between releases.
 */
export class LobbyError extends Error {
  override readonly name = 'LobbyError';
  /** A stable name for what went wrong, such as `PARTY_TOO_LARGE`. */
  readonly code: string;
  /** Facts a program can act on, such as when a ban ends. */
  readonly details?: Readonly<Record<string, unknown>>;

  /** `message` is given without the code, which is put in front of it. */
  constructor(
    code: string,
    message: string,
    options?: { cause?: unknown; details?: Record<string, unknown> },
  ) {
    super(`${code}: ${message}`, options);
    this.code = code;
    if (options?.details) this.details = options.details;
  }

  /** Recognises errors made by any copy of this package. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === 'object' && value !== null && brand in value;
  }
}
Object.defineProperty(LobbyError.prototype, brand, { value: true });

/** The message of anything that was thrown, for quoting in another error. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Shows a user's text in a message: quoted, escaped, and cut short when long. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
