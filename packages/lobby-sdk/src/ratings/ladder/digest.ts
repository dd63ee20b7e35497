import { createHash } from 'node:crypto';

/** Stands for an id or a link key wherever it is stored outside its owner's own records. */
export function digest(text: string): string {
  // UTF-8 would give every lone surrogate the same bytes.
  return createHash('sha256').update(text, 'utf16le').digest('base64url').slice(0, 22);
}
