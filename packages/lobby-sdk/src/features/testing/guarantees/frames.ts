import { quote } from '@lobby-sdk/core/internal';
import type { Report } from './state.js';

/** Something that a client was sent. */
export interface FrameRecord {
  /** Whose client got it. */
  playerId: string;
  /** As it went over the wire. */
  text: string;
}

/** Guarantee 13, as to what clients learn. */
export function checkFrames(
  frames: readonly FrameRecord[],
  secrets: readonly string[],
  report: Report,
): void {
  for (const { playerId, text } of frames) {
    for (const secret of secrets) {
      const at = text.indexOf(secret);
      if (at >= 0)
        report(13, `${quote(playerId)} was sent ${quote(text.slice(Math.max(0, at - 30)))}`);
    }
  }
}
