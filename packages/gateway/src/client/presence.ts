import type { Client } from './api.js';
import type { Events } from './events.js';

/** Tells of friends who went offline during a lost connection, of whom a gateway says nothing. */
export function catchUpOnPresence(client: Client, events: Events): void {
  const present = new Set<string>();
  let unconfirmed = new Set<string>();
  client.on('friends.presence', ({ playerId, status }) => {
    unconfirmed.delete(playerId);
    if (status === 'offline') present.delete(playerId);
    else present.add(playerId);
  });
  client.on('status', async (status) => {
    if (status === 'reconnecting') unconfirmed = new Set(present);
    if (status !== 'online' || unconfirmed.size === 0) return;
    // If the request fails, treat friends who were not announced as offline, as the protocol says.
    const friends = await client.request('friends.presence').catch(() => []);
    if (client.status !== 'online') return;
    for (const friend of friends)
      if (friend.status !== 'offline') unconfirmed.delete(friend.playerId);
    for (const playerId of unconfirmed)
      events.emit('friends.presence', { playerId, status: 'offline' });
  });
}
