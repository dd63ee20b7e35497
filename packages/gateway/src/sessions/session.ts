import type { GatewaySession } from '../gateway/gateway-part.js';
import type { ChatPlace } from '../protocol/social.js';
import type { LocationPusher } from './location-pusher.js';

/** A client that has been welcomed, as the handlers of its requests see it. */
export interface Session extends GatewaySession {
  readonly location: Pick<LocationPusher, 'refresh' | 'place'>;
  /** How far the client had read each chat channel on its last socket. */
  readonly chatPlaces: readonly ChatPlace[];

  /**
   * For a handler that must look something up before it acts. Later requests wait meanwhile, so a
   * `leave` cannot overtake a `join`, and nothing is done for a socket that has ended.
   */
  after<Found, Result>(
    lookup: Promise<Found>,
    act: (found: Found) => Promise<Result>,
  ): Promise<Result>;
}
