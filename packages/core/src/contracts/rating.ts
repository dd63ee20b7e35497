/** A player's estimated skill. Every system defaults to one scale, centred on 1500. */
export interface Rating {
  /** The best estimate. */
  rating: number;
  /** Its standard deviation. */
  deviation: number;
  /** How erratic the player's results are. Only Glicko-2 uses it. */
  volatility?: number;
}
