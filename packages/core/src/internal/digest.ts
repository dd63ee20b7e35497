import { hash } from 'node:crypto';

/** Stands for an id or another text wherever it is stored outside its owner's own records. */
export function digest(text: string): string {
  // JSON escapes lone surrogates, which UTF-8 would all turn into the same bytes.
  return hash('sha256', JSON.stringify(text), 'base64url').slice(0, 22);
}
