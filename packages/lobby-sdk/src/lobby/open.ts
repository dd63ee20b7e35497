import { createHash } from 'node:crypto';
import { LobbyError } from '@lobby-sdk/core';
import { refill } from '../rooms/refill.js';
import { newRoom } from '../rooms/room.js';
import { emptyRoom } from '../rooms/seats.js';
import { requeueStranded } from '../rooms/stranded.js';
import { announceHooks, foreignLaunchers } from './hooks.js';
import { startReview } from './review.js';
import type { Settings } from './settings.js';
import type { LobbyTransaction } from './transaction.js';

/** A digest of the options that decide what rooms and matches look like. */
export function shapeOf({ modes }: Settings): string {
  const sorted = [...modes.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  const described = sorted.map((mode) => [
    mode.shape,
    [...mode.permanent],
    mode.template,
    mode.maxRooms,
    mode.dropIn,
    mode.backfill,
  ]);
  return createHash('sha256').update(JSON.stringify(described)).digest('base64url');
}

/** Makes the stored lobby ready for this process's options. Repeating it changes nothing. */
export function openLobby(tx: LobbyTransaction, shape: string): void {
  const stored = tx.base.get(tx.tables.shape, '');
  if (stored !== undefined && stored !== shape && tx.settings.name === undefined) {
    throw new LobbyError(
      'LOBBY_MISMATCH',
      'this store already holds a lobby with no name and other modes, rooms or capacity. Give each lobby a "name"; a named lobby may also change its options.',
    );
  }
  announceHooks(tx);
  for (const index of tx.index.modes.values()) requeueStranded(tx, index);
  const needsReview =
    stored !== shape || tx.base.count(tx.tables.queue) > 0 || foreignLaunchers(tx).length > 0;
  if (stored !== undefined && needsReview && tx.settings.background) startReview(tx);
  if (stored === shape) return;

  tx.base.put(tx.tables.shape, '', shape);
  if (stored !== undefined) tx.emit({ type: 'options' });
  alignPermanentRooms(tx);
  for (const name of tx.settings.modes.keys()) refill(tx, name);
}

// A room with players keeps its shape; it takes the new one, or goes, when it next empties.
function alignPermanentRooms(tx: LobbyTransaction): void {
  const { modes } = tx.settings;
  for (const [id, room] of [...tx.base.entries(tx.tables.rooms)]) {
    if (room.kind !== 'permanent') continue;
    const mode = [...modes.values()].find(({ permanent }) => permanent.has(id));
    const next = mode ? { ...mode.permanent.get(id)!, mode: mode.name } : null;
    if (room.seated > 0) tx.putRoom({ ...room, next });
    else emptyRoom(tx, { ...room, next });
  }
  for (const { name, permanent } of modes.values()) {
    for (const [id, layout] of permanent) {
      if (!tx.room(id)) tx.putRoom(newRoom(id, name, 'permanent', layout, tx.index.nextOrder()));
    }
  }
}
