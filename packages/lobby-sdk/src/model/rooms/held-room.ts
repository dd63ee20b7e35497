import { waitedMs, type Ticket } from '@lobby-sdk/core';
import type { ModeIndex } from '../indexes.js';
import { suitsRegions } from '../tickets/clashes.js';
import { layoutTakes } from './layout.js';
import type { RoomRecord } from './room.js';

const HOLD_SEATS_AFTER_MS = 15_000;
const ROOMS_CONSIDERED = 16;

/**
 * The room that is held for a waiting party, if any. A drop-in room frees its seats one at a time,
 * so solo players could take them ahead of the party for ever. Once the party has waited long
 * enough, the emptiest room takes no newer ticket until the party fits.
 */
export function roomHeldFor(party: Ticket, index: ModeIndex, now: number): RoomRecord | undefined {
  if (waitedMs(party, now) < HOLD_SEATS_AFTER_MS) return undefined;
  let emptiest: RoomRecord | undefined;
  let considered = 0;
  for (const room of index.vacancies.running()) {
    if (++considered > ROOMS_CONSIDERED && emptiest) break;
    const isEmptier =
      !emptiest || room.capacity - room.seated > emptiest.capacity - emptiest.seated;
    if (isEmptier && layoutTakes(room, party.players.length) && suitsRegions(room, party))
      emptiest = room;
  }
  return emptiest;
}
