import type { Player, TableIndex } from '@lobby-sdk/core';
import type { Application, Post, PostQuery } from './finder.js';

const PAGE_SIZE = 1024;
const WORDS = PAGE_SIZE / 32;
const BAND_WIDTH = 100;
const LAST_BAND = 50;

export interface StoredApplication extends Pick<Application, 'role' | 'note' | 'at'> {
  readonly player: Player;
}

/** A post as it is stored, under its owner's id. */
export interface Listing {
  readonly post: Post;
  /** Counts posts in the order made. */
  readonly number: number;
  readonly applications: readonly StoredApplication[];
}

/** One bit for each post, by its number, in pages that exist only while a bit in them is set. */
type Bitmap = Map<number, Int32Array>;

function bandOf(rating: number): number {
  return Math.max(0, Math.min(LAST_BAND, Math.floor(rating / BAND_WIDTH)));
}

function facetsOf(post: Post): string[] {
  const { mode, roles, language, microphone, minRating = -Infinity, maxRating = Infinity } = post;
  const facets = ['all', `mode ${mode}`, `microphone ${microphone}`];
  if (language !== undefined) facets.push(`language ${language}`);
  facets.push(...(roles?.map((role) => `role ${role}`) ?? ['any role']));
  if (minRating === -Infinity && maxRating === Infinity) return [...facets, 'any rating'];
  for (let band = bandOf(minRating); band <= bandOf(maxRating); band++) facets.push(`band ${band}`);
  return facets;
}

/** A post must have one facet of each clause. */
function clausesOf({ mode, role, rating, language, microphone }: PostQuery): string[][] {
  const clauses: string[][] = [];
  if (mode !== undefined) clauses.push([`mode ${mode}`]);
  if (language !== undefined) clauses.push([`language ${language}`]);
  if (microphone !== undefined) clauses.push([`microphone ${microphone}`]);
  if (role !== undefined) clauses.push([`role ${role}`, 'any role']);
  if (rating !== undefined) clauses.push([`band ${bandOf(rating)}`, 'any rating']);
  return clauses;
}

export function coversRating({ minRating, maxRating }: Post, rating: number): boolean {
  return rating >= (minRating ?? -Infinity) && rating <= (maxRating ?? Infinity);
}

/** Finds posts by id, by applicant and by any mix of filters. */
export class PostIndex implements TableIndex<Listing> {
  readonly byId = new Map<string, Listing>();
  /** The ids of the posts that each player has applied to. */
  readonly byApplicant = new Map<string, Set<string>>();
  private readonly byNumber = new Map<number, Listing>();
  private readonly bitmaps = new Map<string, Bitmap>();
  private pages: number[] | undefined;

  update(before: Listing | undefined, after: Listing | undefined): void {
    // After a reload, two posts may swap a number in either order.
    if (before && this.byNumber.get(before.number) === before) this.mark(before, false);
    if (!after) return;
    const displaced = this.byNumber.get(after.number);
    if (displaced) this.mark(displaced, false);
    this.mark(after, true);
  }

  /** Intersects bitmaps 32 posts at a time, newest first, so even a rare mix reads few posts. */
  search(query: PostQuery, below: number, count: number): Listing[] {
    const found: Listing[] = [];
    const clauses = [['all'], ...clausesOf(query)].map((facets) =>
      facets.flatMap((facet) => this.bitmaps.get(facet) ?? []),
    );
    if (clauses.some((bitmaps) => bitmaps.length === 0)) return found;
    this.pages ??= [...this.bitmaps.get('all')!.keys()].sort((a, b) => b - a);
    const words = new Int32Array(WORDS);
    for (const page of this.pages) {
      if (page * PAGE_SIZE >= below || !intersect(clauses, page, words)) continue;
      for (let w = WORDS - 1; w >= 0; w--) {
        for (let word = words[w]!; word !== 0;) {
          const bit = 31 - Math.clz32(word);
          word ^= 1 << bit;
          const number = page * PAGE_SIZE + w * 32 + bit;
          if (number >= below) continue;
          const listing = this.byNumber.get(number)!;
          if (query.rating !== undefined && !coversRating(listing.post, query.rating)) continue;
          if (found.push(listing) === count) return found;
        }
      }
    }
    return found;
  }

  private mark(listing: Listing, isPresent: boolean): void {
    const { post, number, applications } = listing;
    if (isPresent) {
      this.byId.set(post.id, listing);
      this.byNumber.set(number, listing);
    } else {
      this.byId.delete(post.id);
      this.byNumber.delete(number);
    }
    for (const { player } of applications) {
      const ids = this.byApplicant.get(player.id) ?? new Set();
      if (isPresent) this.byApplicant.set(player.id, ids.add(post.id));
      else if (ids.delete(post.id) && ids.size === 0) this.byApplicant.delete(player.id);
    }
    for (const facet of new Set(facetsOf(post))) this.flip(facet, number);
  }

  private flip(facet: string, number: number): void {
    const page = Math.floor(number / PAGE_SIZE);
    const bitmap: Bitmap = this.bitmaps.get(facet) ?? new Map();
    let words = bitmap.get(page);
    if (!words) {
      this.bitmaps.set(facet, bitmap.set(page, (words = new Int32Array(WORDS))));
      if (facet === 'all') this.pages = undefined;
    }
    if ((words[(number % PAGE_SIZE) >> 5]! ^= 1 << (number % 32)) !== 0 || words.some(Boolean)) {
      return;
    }
    bitmap.delete(page);
    if (bitmap.size === 0) this.bitmaps.delete(facet);
  }
}

const NO_WORDS = new Int32Array(WORDS);

/** Leaves in `words` the posts of one page that meet every clause. Returns whether there are any. */
function intersect(clauses: readonly Bitmap[][], page: number, words: Int32Array): boolean {
  words.fill(-1);
  for (const [first, second] of clauses) {
    const [a, b] = [first!.get(page) ?? NO_WORDS, second?.get(page) ?? NO_WORDS];
    let any = 0;
    for (let w = 0; w < WORDS; w++) any |= words[w]! &= a[w]! | b[w]!;
    if (any === 0) return false;
  }
  return true;
}
