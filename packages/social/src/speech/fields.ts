import type { Clock } from '@lobby-sdk/core';
import { functionSchema, parseInput } from '@lobby-sdk/core/internal';
import type { z } from 'zod';
import { applyFilter, type TextDraft, type TextFilter } from './filter.js';
import { guardSchema, isRestricted, type SpeechGuard } from './guard.js';

/** Words for a post, an application or a clan's profile. */
export interface FieldDraft extends TextDraft {
  /** Where they would be shown. */
  readonly field:
    | 'post.note'
    | 'post.role'
    | 'post.language'
    | 'application.note'
    | 'clan.name'
    | 'clan.tag'
    | 'clan.description';
}

/** The options of parts that show one player's words to others. */
export interface ModerationOptions {
  /**
   * Refuses the words of a player who may not chat. A banned one is refused even without any.
   * @defaultValue the conduct of its lobby
   */
  conduct?: SpeechGuard;
  /**
   * Sees every text before it is stored.
   * @defaultValue none
   */
  filter?: TextFilter<FieldDraft>;
}

/** The filter sees these, but a player who may not chat can still say whom they are looking for. */
const LABELS: readonly FieldDraft['field'][] = ['post.role', 'post.language'];

export const moderationShape = {
  conduct: guardSchema.optional(),
  filter: functionSchema<TextFilter<FieldDraft>>().optional(),
};

/**
 * Makes the check of an input that has free text in it.
 * @param subject - What the caller knows the input as.
 * @param fields - Its keys that hold free text, and what the filter knows each as.
 */
export function moderated<Input extends object>(
  schema: z.ZodType<Input>,
  subject: string,
  fields: { [Key in keyof Input]?: FieldDraft['field'] },
): (
  settings: ModerationOptions & { clock?: Clock },
  from: string,
  given: unknown,
) => Promise<Input> {
  const named = Object.entries(fields) as [keyof Input, FieldDraft['field']][];
  return async (settings, from, given) => {
    const input = parseInput(schema, given, subject);
    const written = named.filter(([key]) => input[key]);
    if (written.some(([, field]) => !LABELS.includes(field)))
      await settings.conduct?.checkChat(from);
    else await isRestricted(settings.conduct, from);
    if (!settings.filter) return input;
    const texts = written.map(async ([key, field]) => {
      const filter = (text: string): Promise<unknown> =>
        applyFilter(settings, { field, from, text });
      const value = input[key] as string | string[];
      return [key, await (Array.isArray(value) ? Promise.all(value.map(filter)) : filter(value))];
    });
    const filtered = { ...input, ...Object.fromEntries(await Promise.all(texts)) };
    return parseInput(schema, filtered, `the filtered ${subject}`);
  };
}
