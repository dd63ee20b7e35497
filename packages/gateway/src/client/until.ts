import type { Client } from './api.js';

/** Asks `find` now and after each change, until it gives something, throws, or the client closes. */
export function until<Found>(client: Client, find: () => Found | undefined): Promise<Found> {
  return new Promise((resolve, reject) => {
    const check = (): void => {
      try {
        const found = find();
        if (found !== undefined) resolve(found);
        else if (client.error) reject(client.error);
        else return;
      } catch (error) {
        reject(error);
      }
      for (const stop of stops) stop();
    };
    const stops = [client.on('location', check), client.on('status', check)];
    check();
  });
}
