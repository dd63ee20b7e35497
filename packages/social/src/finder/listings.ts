import { LobbyError, type Table, type Transaction } from '@lobby-sdk/core';
import { copyJson, quote } from '@lobby-sdk/core/internal';
import type { FinderActivity, Post } from './finder.js';
import { coversRating, PostIndex, type Listing, type StoredApplication } from './post-index.js';

const MAX_APPLICANTS = 50;
const MAX_APPLIED = 10;

export const listings: Table<Listing, PostIndex> = {
  name: 'posts',
  index: () => new PostIndex(),
  deadline: {
    dueAt: ({ post }) => post.expiresAt,
    onDue: (tx, _listing, ownerId) => void takeDown(tx, ownerId),
  },
};
const counter: Table<number> = { name: 'counter' };

/** Emits the ids of the players whose view of the finder a change to this post alters. */
function announce(tx: Transaction, { post, applications }: Listing): void {
  tx.emit([post.ownerId, ...applications.map(({ player }) => player.id)]);
}

export function putUp(tx: Transaction, post: Post, maxPosts: number): void {
  const number = (tx.get(counter, '') ?? 0) + 1;
  takeDown(tx, post.ownerId);
  if (tx.count(listings) >= maxPosts) {
    const message = `${maxPosts} posts are already up. Try again later, or raise maxPosts.`;
    throw new LobbyError('TOO_MANY_POSTS', message);
  }
  tx.put(counter, '', number);
  tx.put(listings, post.ownerId, { post, number, applications: [] });
  tx.emit([post.ownerId]);
}

export function takeDown(tx: Transaction, ownerId: string): boolean {
  const listing = tx.get(listings, ownerId);
  if (!listing) return false;
  announce(tx, listing);
  tx.delete(listings, ownerId);
  if (tx.count(listings) === 0) tx.delete(counter, '');
  return true;
}

export function requirePost(tx: Transaction, postId: string): Listing {
  const listing = tx.index(listings).byId.get(postId);
  if (listing) return listing;
  throw postGone(postId);
}

export function postGone(postId: string): LobbyError {
  return new LobbyError('POST_NOT_FOUND', `the post ${quote(postId)} is not up. Search again.`);
}

export function apply(
  tx: Transaction,
  postId: string,
  offer: Omit<StoredApplication, 'at'>,
  rating: number,
): void {
  const listing = requirePost(tx, postId);
  const { post } = listing;
  const { id } = offer.player;
  if (!coversRating(post, rating)) {
    const message = `the rating of ${quote(id)} is outside the post's range. Choose another post.`;
    throw new LobbyError('NOT_ELIGIBLE', message);
  }
  if (post.roles && (offer.role === undefined || !post.roles.includes(offer.role))) {
    const message = `the post wants one of ${post.roles.map(quote).join(', ')}. Give it as "role".`;
    throw new LobbyError('NOT_ELIGIBLE', message);
  }
  const others = listing.applications.filter(({ player }) => player.id !== id);
  const applied = tx.index(listings).byApplicant.get(id);
  const isPostFull = others.length >= MAX_APPLICANTS;
  if (isPostFull || (applied && applied.size >= MAX_APPLIED && !applied.has(postId))) {
    const message = isPostFull
      ? `the post already has ${MAX_APPLICANTS} applicants. Choose another.`
      : `${quote(id)} has already applied to ${MAX_APPLIED} posts. Withdraw from one first.`;
    throw new LobbyError('TOO_MANY_APPLICATIONS', message);
  }
  const applications = [...others, { ...offer, at: tx.now }];
  tx.put(listings, post.ownerId, { ...listing, applications });
  tx.emit([post.ownerId, id]);
}

export function withdraw(tx: Transaction, listing: Listing | undefined, playerId: string): boolean {
  const applications = listing?.applications.filter(({ player }) => player.id !== playerId);
  if (!listing || applications!.length === listing.applications.length) return false;
  tx.put(listings, listing.post.ownerId, { ...listing, applications: applications! });
  tx.emit([listing.post.ownerId, playerId]);
  return true;
}

export function appliedTo(tx: Transaction, playerId: string): Listing[] {
  const { byApplicant, byId } = tx.index(listings);
  const found = Array.from(byApplicant.get(playerId) ?? [], (id) => byId.get(id)!);
  return found.sort((a, b) => a.number - b.number);
}

/** A player has joined the post's party: their role is taken, and their other applications end. */
export function fill(tx: Transaction, postId: string, playerId: string, isFull: boolean): void {
  const { byId } = tx.index(listings);
  const taken = byId.get(postId)?.applications.find(({ player }) => player.id === playerId);
  for (const listing of appliedTo(tx, playerId)) withdraw(tx, listing, playerId);
  const listing = byId.get(postId);
  if (!listing) return;
  const { post } = listing;
  const filled = taken?.role === undefined ? -1 : post.roles?.indexOf(taken.role);
  const roles = post.roles?.filter((_role, i) => i !== filled);
  if (isFull || roles?.length === 0) return void takeDown(tx, post.ownerId);
  if (!roles) return;
  tx.put(listings, post.ownerId, { ...listing, post: { ...post, roles } });
  announce(tx, listing);
}

export function activityOf(tx: Transaction, playerId: string): FinderActivity {
  const own = tx.get(listings, playerId);
  return copyJson({
    ...(own && { post: own.post }),
    applications: (own?.applications ?? []).map(({ player: { id, name }, ...offer }) => ({
      playerId: id,
      ...(name !== undefined && { name }),
      ...offer,
    })),
    applied: appliedTo(tx, playerId).map(({ post }) => post),
  });
}
