import { LobbyError, messageOf, systemClock, type Clock } from '@lobby-sdk/core';

const FILTER_TIMEOUT_MS = 5000;

/** A player's words, before they are stored. */
export interface TextDraft {
  /** The writer's id. */
  readonly from: string;
  /** What they typed. */
  readonly text: string;
}

/**
 * Returns `false` to refuse a text, a string to use instead, or nothing. It has 5 seconds, and if it
 * throws the text is refused. One filter of `TextDraft` serves chat, the finder and clans.
 */
export type TextFilter<Draft extends TextDraft = TextDraft> = (
  draft: Draft,
) => string | boolean | void | Promise<string | boolean | void>;

/** @returns What to use in place of the draft's text, which the caller must check like any input. */
export async function applyFilter<Draft extends TextDraft>(
  { filter, clock = systemClock }: { filter?: TextFilter<Draft>; clock?: Clock },
  draft: Draft,
): Promise<unknown> {
  if (!filter) return draft.text;
  let verdict: unknown;
  let cancel: (() => void) | undefined;
  try {
    verdict = filter({ ...draft });
    if (typeof verdict === 'object') {
      verdict = await new Promise((resolve, reject) => {
        const giveUp = (): void => reject(`it took over ${FILTER_TIMEOUT_MS} ms`);
        cancel = clock.schedule(FILTER_TIMEOUT_MS, giveUp);
        Promise.resolve(verdict).then(resolve, reject);
      });
    }
  } catch (cause) {
    if (cause instanceof LobbyError) throw cause;
    const message = `the text was refused, because the filter failed: ${messageOf(cause)}`;
    throw new LobbyError('FILTER_FAILED', message, { cause });
  } finally {
    cancel?.();
  }
  if (verdict === undefined || verdict === true) return draft.text;
  if (verdict !== false && verdict !== '') return verdict;
  throw new LobbyError('MESSAGE_FILTERED', 'the filter refused the text. Reword it.');
}
