import type { Player, TableIndex } from '@lobby-sdk/core';
import { FacetBitmaps, type Clause } from './facet-bitmaps.js';
import type { Application, Post, PostQuery } from './finder.js';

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

/** Of one post's facets, only its roles can change. */
function haveSameFacets(a: Listing, b: Listing): boolean {
  return (
    a.number === b.number &&
    a.post.id === b.post.id &&
    JSON.stringify(a.post.roles) === JSON.stringify(b.post.roles)
  );
}

/** A post must have one facet of each clause. */
function clausesOf({ mode, role, rating, language, microphone }: PostQuery): Clause[] {
  const clauses: Clause[] = [];
  if (mode !== undefined) clauses.push([`mode ${mode}`]);
  if (language !== undefined) clauses.push([`language ${language}`]);
  if (microphone !== undefined) clauses.push([`microphone ${microphone}`]);
  if (role !== undefined) clauses.push([`role ${role}`, 'any role']);
  if (rating !== undefined) clauses.push([`band ${bandOf(rating)}`, 'any rating']);
  return clauses.length > 0 ? clauses : [['all']];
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
  private readonly facets = new FacetBitmaps();

  update(before: Listing | undefined, after: Listing | undefined): void {
    // After a reload, two posts may swap a number in either order.
    const gone = before && this.byNumber.get(before.number) === before ? before : undefined;
    if (gone) this.list(gone, false);
    const displaced = after && this.byNumber.get(after.number);
    if (displaced) this.list(displaced, false);
    if (after) this.list(after, true);
    const unchanged = gone && after && haveSameFacets(gone, after);
    for (const listing of unchanged ? [] : [gone, displaced, after]) {
      if (listing) this.facets.flip(new Set(facetsOf(listing.post)), listing.number);
    }
  }

  /** Newest first. */
  search(query: PostQuery, below: number, count: number): Listing[] {
    const found: Listing[] = [];
    this.facets.each(clausesOf(query), below, (number) => {
      const listing = this.byNumber.get(number)!;
      if (query.rating === undefined || coversRating(listing.post, query.rating))
        found.push(listing);
      return found.length < count;
    });
    return found;
  }

  private list(listing: Listing, isPresent: boolean): void {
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
  }
}
