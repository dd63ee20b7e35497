import type { MatchedRoom } from '../matches/match.js';
import type { Outcome } from './outcome.js';

/**
 * Says that some process has `onMatch`, a plugin's `onOutcome` or a plugin's match hooks, so that
 * processes without it still store its work. One that no process has had for a week is forgotten.
 */
export interface Announcement {
  readonly seenAt: number;
  /** When a process without it asked whether any still has it. One that has answers by renewing it. */
  readonly askedAt?: number;
  /** Set when that went unanswered, as after a deploy that removed it. Players no longer wait for it. */
  readonly isMissing?: true;
  /** For a plugin, the modes whose matches it launches. */
  readonly launches?: readonly string[];
}

export const LAUNCH_HOOK = 'onMatch';

/** An outcome as it is stored, once for each plugin, until that plugin has dealt with it. */
export interface StoredOutcome {
  readonly id: string;
  readonly type: Outcome['type'];
  readonly at: number;
  readonly room: MatchedRoom;
  readonly culprits?: readonly string[];
}

export type MatchHook =
  'launch' | 'onMatchStart' | 'onMatchEnter' | 'onMatchRelease' | 'onMatchEnd';

/**
 * Hook calls that are still to be made for one plugin and match. They are stored by a process that
 * lacks the plugin, as old ones do while a deploy adds it, or whose commit has had its share of calls.
 */
export interface MissedHooks {
  readonly plugin: string;
  readonly matchId: string;
  readonly at: number;
  readonly calls: readonly (readonly [hook: MatchHook, playerIds: readonly string[]])[];
}
