import { channels } from '../channels/names.js';
import type { Chat } from './chat.js';
import type { LocalListeners } from './local-listeners.js';
import { eraseLines, readAfter } from './log.js';
import { seats } from './seats.js';

/** A player's mutes, seats, inbox, and messages in every channel that they have been in. */
export async function exportPlayerData(
  { pool, profiles }: LocalListeners,
  playerId: string,
): ReturnType<Chat['exportPlayer']> {
  const { visited, ...mutes } = await profiles.read(playerId);
  const inbox = channels.inbox(playerId);
  const found = await Promise.all(
    [...new Set([...visited, inbox])].map((channel) =>
      pool.run(channel, (tx) => ({
        joined: tx.get(seats, playerId) ? [channel] : [],
        messages: readAfter(tx, channel, 0).filter(
          ({ from }) => from === playerId || channel === inbox,
        ),
      })),
    ),
  );
  return {
    ...mutes,
    channels: found.flatMap(({ joined }) => joined),
    messages: found.flatMap(({ messages }) => messages),
  };
}

export async function erasePlayerData(
  { pool, profiles, seating }: LocalListeners,
  playerId: string,
): Promise<void> {
  // Otherwise their rate limit would be stored again when their listeners end.
  profiles.sendLimit?.forget(playerId);
  const { visited } = await profiles.read(playerId);
  await Promise.all(
    visited.map((channel) =>
      pool.run(channel, (tx) => {
        eraseLines(tx, playerId);
        seating.vacate(tx, playerId, false);
      }),
    ),
  );
  await pool.run(channels.inbox(playerId), (tx) => tx.erase());
  // Last, so that a repeat after a failure still finds the channels.
  await profiles.erase(playerId);
}
