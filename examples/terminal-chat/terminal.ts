// Control codes, line separators, and the marks that reorder text.
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Spells out whatever a terminal would obey, so that text stays text and stays on its line. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A failure as one line. */
export const errorLine = (error: unknown): string =>
  `error ${printable(error instanceof Error ? error.message : String(error))}`;

/** Ends the program with a failure. */
export function fail(error: unknown): never {
  console.error(errorLine(error));
  process.exit(1);
}
