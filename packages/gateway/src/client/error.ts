/**
 * Why a request or a connection failed. Branch on its `code`. It also passes `instanceof
 * LobbyError`, without bringing the server's code into a browser.
 */
export class GatewayError extends Error {
  override readonly name = 'GatewayError';

  constructor(
    /** A stable name for what went wrong, such as `ALREADY_JOINED`. */
    readonly code: string,
    message: string,
    /** Facts a program can act on, such as when a ban ends. */
    readonly details?: Readonly<Record<string, unknown>>,
  ) {
    super(`${code}: ${message}`);
    Object.defineProperty(this, Symbol.for('lobby-sdk.LobbyError'), { value: true });
  }
}
