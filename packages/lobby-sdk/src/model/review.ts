/**
 * After a deploy, a queued ticket may be one that the lobby would no longer let in, such as a party
 * too large for the new teams, and a match may wait for a plugin that has gone. The process that
 * opened the lobby last looks for those, and goes on looking while old processes may still be running.
 */
export interface Review {
  readonly by: string;
  readonly at: number;
  readonly until: number;
}
