import { LobbyError, type Command, type Table } from '@lobby-sdk/core';
import { copyJson, parseInput, parseOptions, quote } from '@lobby-sdk/core/internal';
import { requireUnblocked } from '../part/blocks.js';
import { Followers, Signals } from '../part/follow.js';
import { checkIds } from '../part/ids.js';
import { parsePlayer } from '../part/player.js';
import { wire } from '../part/wiring.js';
import type { Party } from '../parties/party.js';
import { isBanned } from '../speech/guard.js';
import type { Finder, FinderOptions, Post } from './finder.js';
import { checkDetails, checkOffer, optionsSchema, querySchema } from './input.js';
import {
  activityOf,
  appliedTo,
  apply,
  fill,
  listings,
  postGone,
  putUp,
  requirePost,
  takeDown,
  withdraw,
} from './listings.js';
import { ratingOf } from './rating.js';

const isFull = (party: Party): boolean => party.members.length >= party.maxSize;

function noApplication(ownerId: string, applicantId: string): LobbyError {
  const message = `${quote(applicantId)} has no open application to a post of ${quote(ownerId)}.`;
  return new LobbyError('NO_APPLICATION', message);
}

/** Opens the group finder of a store. Its posts are loaded on first use, and then kept current. */
export function createFinder(options: FinderOptions): Finder {
  const settings = wire(
    'createFinder',
    parseOptions(optionsSchema, options, 'createFinder options'),
    ['friends', 'conduct'],
  );
  const { parties } = settings;
  const pool = settings.wiring.openPool('finder', {
    format: 1,
    tables: [listings as Table<unknown>],
  });
  const followers = new Followers(settings);
  const changes = new Signals();
  let following: (() => void) | undefined;

  // Loading every post again after a quiet spell would cost far more than following them.
  async function run<Result>(command: Command<Result>): Promise<Result> {
    following ??= pool.subscribe('', {
      onEvent: (playerIds) => changes.wake(playerIds as string[]),
      onLoad: (reason) => void (reason && changes.wake()),
    });
    return pool.run('', command);
  }

  /** A post comes down when it is used if its party has ended, filled or changed leader, or its owner is banned. */
  async function requireOpenParty({ id, ownerId, partyId }: Post, playerId: string) {
    const [party, isVoid] = await Promise.all([
      parties.get(partyId),
      isBanned(settings.conduct, ownerId),
    ]);
    const isMember = party?.members.some((member) => member.id === playerId);
    if (!isVoid && party?.leaderId === ownerId && (isMember || !isFull(party)))
      return { party, isMember };
    await run((tx) => tx.index(listings).byId.has(id) && takeDown(tx, ownerId));
    throw postGone(id);
  }

  /** Gives a party its post's mode, unless that would leave no space to offer. */
  async function makeSpace(party: Party, mode: string | undefined): Promise<void> {
    const changes = mode !== party.mode;
    if (changes) await parties.setMode(party.leaderId, mode);
    if (!isFull((changes && (await parties.get(party.id))) || party)) return;
    if (changes) await parties.setMode(party.leaderId, party.mode);
    throw new LobbyError('PARTY_FULL', 'the party has no space to offer.');
  }

  const finder: Finder = {
    async post(who, given) {
      const player = parsePlayer(who);
      const details = await checkDetails(settings, player.id, given);
      const party =
        (await parties.of(player.id)) ?? (await parties.create(player, { mode: details.mode }));
      if (party.leaderId !== player.id) {
        const message = `only the leader may post for a party. Ask ${quote(party.leaderId)}.`;
        throw new LobbyError('NOT_LEADER', message);
      }
      await makeSpace(party, details.mode ?? party.mode);
      return run((tx) => {
        const times = { createdAt: tx.now, expiresAt: tx.now + settings.postTtlMs };
        const post = {
          id: tx.newId(),
          ownerId: player.id,
          partyId: party.id,
          ...details,
          ...times,
        };
        putUp(tx, post, settings.maxPosts);
        return copyJson(post);
      });
    },
    async remove(playerId) {
      checkIds({ playerId });
      return run((tx) => takeDown(tx, playerId));
    },
    async get(postId) {
      checkIds({ postId });
      return run((tx) => copyJson(tx.index(listings).byId.get(postId)?.post));
    },
    async search(given = {}) {
      const query = parseInput(querySchema, given, 'query');
      const below = Number(query.cursor ?? Infinity);
      const found = await run((tx) => tx.index(listings).search(query, below, query.limit + 1));
      const posts = found.slice(0, query.limit).map(({ post }) => copyJson(post));
      return found.length > query.limit ? { posts, cursor: `${found.at(-2)!.number}` } : { posts };
    },
    async apply(who, postId, given = {}) {
      const player = parsePlayer(who);
      checkIds({ postId });
      const offer = await checkOffer(settings, player.id, given);
      const { post } = await run((tx) => requirePost(tx, postId));
      const [current, rating] = await Promise.all([
        parties.of(player.id),
        ratingOf(settings.wiring, player, post.mode),
        requireOpenParty(post, player.id),
        requireUnblocked(settings.friends, player.id, post.ownerId),
      ]);
      if (current) {
        const message = `${quote(player.id)} is already in a party. Leave it first.`;
        throw new LobbyError('ALREADY_IN_PARTY', message, { details: { groupId: current.id } });
      }
      await run((tx) => apply(tx, postId, { ...offer, player }, rating));
    },
    async withdraw(playerId, postId) {
      checkIds({ playerId, postId });
      return run((tx) => withdraw(tx, tx.index(listings).byId.get(postId), playerId));
    },
    // Each step can be repeated, so after a crash the owner only has to accept again.
    async accept(playerId, applicantId) {
      checkIds({ playerId, applicantId });
      const listing = await run((tx) => tx.get(listings, playerId));
      const application = listing?.applications.find(({ player }) => player.id === applicantId);
      if (!listing || !application) throw noApplication(playerId, applicantId);
      const { post } = listing;
      const { isMember } = await requireOpenParty(post, applicantId);
      if (!isMember) {
        await parties.invite(playerId, applicantId).catch(async (error: LobbyError) => {
          if (error.code !== 'BLOCKED') throw error;
          // An applicant who has since blocked the owner looks like one who withdrew.
          await run((tx) => withdraw(tx, tx.get(listings, playerId), applicantId));
          throw noApplication(playerId, applicantId);
        });
      }
      const party = await parties
        .accept(application.player, post.partyId)
        .catch(async (error: LobbyError) => {
          await parties.decline(applicantId, post.partyId);
          if (error.code !== 'ALREADY_IN_PARTY') throw error;
          await run((tx) => withdraw(tx, tx.get(listings, playerId), applicantId));
          // The party's own error says which party that is, which is not the owner's business.
          const message = `${quote(applicantId)} has joined another party. Accept somebody else.`;
          throw new LobbyError('ALREADY_IN_PARTY', message);
        });
      await run((tx) => fill(tx, post.id, applicantId, isFull(party)));
      return party;
    },
    async decline(playerId, applicantId) {
      checkIds({ playerId, applicantId });
      return run((tx) => withdraw(tx, tx.get(listings, playerId), applicantId));
    },
    async of(playerId) {
      checkIds({ playerId });
      return run((tx) => activityOf(tx, playerId));
    },
    watch(playerId, listener) {
      checkIds({ playerId });
      return followers.follow((depend) => {
        depend(changes, playerId);
        return run((tx) => activityOf(tx, playerId));
      }, listener);
    },
    async exportPlayer(playerId) {
      checkIds({ playerId });
      return run((tx) =>
        copyJson({
          post: tx.get(listings, playerId)?.post ?? null,
          applications: appliedTo(tx, playerId).map(({ post, applications }) => ({
            postId: post.id,
            ...applications.find(({ player }) => player.id === playerId),
          })),
        }),
      );
    },
    async erasePlayer(playerId) {
      checkIds({ playerId });
      await run((tx) => {
        takeDown(tx, playerId);
        for (const listing of appliedTo(tx, playerId)) withdraw(tx, listing, playerId);
      });
    },
    close() {
      followers.close();
      return pool.close();
    },
  };
  return settings.wiring.complete(finder, parties);
}
