import type { Item, Query } from '@lobby-sdk/core';
import type { Collection, CollectionTable, CollectionTransaction } from '@lobby-sdk/core/internal';
import type { Post, PostQuery } from './finder.js';

// A post is listed in one table for each mix of filters that can find it, so a search reads only what it wants.
// Ratings fall in bands, which are the leaves of a binary tree. A post is listed under the few nodes that cover its
// range, and a search reads the nodes above its own band.

const BAND_WIDTH = 200;
const BANDS = 16;
/** The label for a search that leaves a filter out. */
const UNFILTERED = 0;
const ANY_ROLE = 1;

type Label = string | number | boolean;

/** By a post's number, and scored with it. */
type IndexTable = CollectionTable<
  readonly [postId: string, minRating: number | null, maxRating: number | null]
>;

const leafOf = (rating: number): number =>
  BANDS + Math.max(0, Math.min(BANDS - 1, Math.floor(rating / BAND_WIDTH)));

function nodesCovering(minRating = -Infinity, maxRating = Infinity): number[] {
  const nodes: number[] = [];
  for (
    let low = leafOf(minRating), high = leafOf(maxRating) + 1;
    low < high;
    low >>= 1, high >>= 1
  ) {
    if (low % 2 === 1) nodes.push(low++);
    if (high % 2 === 1) nodes.push(--high);
  }
  return nodes;
}

const nodesAbove = (node: number): number[] => (node === 0 ? [] : [node, ...nodesAbove(node >> 1)]);

/** A table for each way to pick one label from every list. */
function tablesOf(...lists: (readonly Label[])[]): IndexTable[] {
  const mixes = lists.reduce<Label[][]>(
    (all, labels) => all.flatMap((mix) => labels.map((label) => [...mix, label])),
    [[]],
  );
  return mixes.map((mix) => ({ name: JSON.stringify(mix) }));
}

function tablesWith({
  mode,
  language,
  microphone,
  roles,
  minRating,
  maxRating,
}: Post): IndexTable[] {
  return tablesOf(
    [UNFILTERED, mode],
    language === undefined ? [UNFILTERED] : [UNFILTERED, language],
    [microphone],
    [UNFILTERED, ...(roles ? new Set(roles) : [ANY_ROLE])],
    [UNFILTERED, ...nodesCovering(minRating, maxRating)],
  );
}

/** A post that passes a query is in exactly one of these. */
function tablesFor({ mode, language, microphone, role, rating }: PostQuery): IndexTable[] {
  return tablesOf(
    [mode ?? UNFILTERED],
    [language ?? UNFILTERED],
    microphone === undefined ? [false, true] : [microphone],
    role === undefined ? [UNFILTERED] : [role, ANY_ROLE],
    rating === undefined ? [UNFILTERED] : nodesAbove(leafOf(rating)),
  );
}

export function addToIndex(tx: CollectionTransaction, post: Post, number: number): void {
  const entry = [post.id, post.minRating ?? null, post.maxRating ?? null] as const;
  for (const table of tablesWith(post)) tx.put(table, `${number}`, entry, number);
}

export function removeFromIndex(tx: CollectionTransaction, post: Post, number: number): void {
  for (const table of tablesWith(post)) tx.delete(table, `${number}`);
}

export function coversRating(
  minRating: number | null | undefined,
  maxRating: number | null | undefined,
  rating: number,
): boolean {
  return rating >= (minRating ?? -Infinity) && rating <= (maxRating ?? Infinity);
}

/** The newest posts that pass a query, of those with a number below `below`. */
export async function findPosts(
  board: Collection,
  query: PostQuery,
  below: number,
  count: number,
): Promise<{ id: string; number: number }[]> {
  const tables = tablesFor(query);
  const found: { id: string; number: number }[] = [];
  // A band is wider than one rating, so some entries fail, and more may have to be read.
  for (
    let limit = count, max = below - 1;
    found.length < count && max > 0;
    limit = Math.min(2 * limit, 1000)
  ) {
    const ranges = tables.map(({ name }): Query => ({
      kind: 'range',
      table: name,
      max,
      reverse: true,
      limit,
    }));
    const pages = (await board.select(ranges)).map(
      ({ items = [] }) => items as Item<IndexTable['value'] & {}>[],
    );
    // Below the end of a full page, that table may have posts that were not read.
    const floor = Math.max(1, ...pages.map((page) => page[limit - 1]?.score ?? 0));
    for (const { value, score } of pages.flat().sort((a, b) => b.score! - a.score!)) {
      const isCovered =
        query.rating === undefined || coversRating(value[1], value[2], query.rating);
      if (score! >= floor && isCovered) found.push({ id: value[0], number: score! });
    }
    max = floor - 1;
  }
  return found.slice(0, count);
}
