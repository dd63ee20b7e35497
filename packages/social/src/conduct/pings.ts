import type { Player, Transaction } from '@lobby-sdk/core';
import { HOUR_MS } from '../part/durations.js';
import { note, recordOf, update, type PlayerRecord } from './record.js';

// Wide enough for a loaded game server and ordinary jitter.
const TOLERATED_RATIO = 1.5;
const TOLERATED_MS = 40;

interface Measurement {
  readonly matchId: string;
  readonly region: string;
  readonly claimedMs: number;
  readonly observedMs: number;
}

/** A bad line looks the same as a lie, so a wrong claim is corrected and never punished. */
export function judgePing(tx: Transaction, measurement: Measurement): boolean {
  const { matchId, region, claimedMs, observedMs } = measurement;
  const { pings } = recordOf(tx);
  const standing = pings.find(([name]) => name === region);
  const others = pings.filter((ping) => ping !== standing);
  const isPlausible = observedMs <= claimedMs * TOLERATED_RATIO + TOLERATED_MS;
  if (isPlausible && !standing) return true;
  update(tx, { pings: [...others, [region, observedMs, tx.now + HOUR_MS]] });
  const detail = `claimed ${claimedMs} ms, measured ${observedMs} ms`;
  if (!standing) note(tx, { type: 'ping', reason: region, matchId, detail });
  return isPlausible;
}

/** A player's claims, with none below what was lately measured. */
export function correctPings({ pings }: Player, record: PlayerRecord): Player['pings'] {
  if (!pings || record.pings.length === 0) return undefined;
  const measured = new Map(record.pings.map(([region, ms]) => [region, ms]));
  return Object.fromEntries(
    Object.entries(pings).map(([region, ms]) => [region, Math.max(ms, measured.get(region) ?? 0)]),
  );
}
