import { redisStore } from '@lobby-sdk/adapters-redis';
import type { Store } from '@lobby-sdk/core';
import { createChat, type Chat, type ChatMessage, type ChatOptions } from '@lobby-sdk/social';
import { createLobby, memoryStore, type LobbyOptions } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { afterAll, beforeAll, describe, onTestFinished, vi } from 'vitest';
import { startRedis, type RedisServer } from './redis-server.js';
import { socialContentsOf } from './store-contents.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

let worlds = 0;

/** Opens parts as separate processes would: on one store's data, with one manual clock. */
export function world(url?: string) {
  const clock = manualClock();
  const memory = memoryStore();
  const prefix = `speech-${++worlds}:`;
  const errors: string[] = [];

  const closers: { close(): Promise<void> }[] = [];
  const keep = <Part extends (typeof closers)[number]>(part: Part) => (closers.push(part), part);
  onTestFinished(async () => {
    for (const part of closers.reverse()) await part.close();
  });

  const store = (): Store => (url ? keep(redisStore({ url, prefix })) : memory);
  const shared = () => ({
    store: store(),
    clock,
    onError: ({ code }: { code: string }) => void errors.push(code),
  });

  return {
    clock,
    errors,
    store,
    part: <Options, Part extends (typeof closers)[number]>(
      create: (options: Options) => Part,
      options?: Options,
    ) => keep(create({ ...shared(), ...options } as Options)),
    chat: (options?: ChatOptions) => keep(createChat({ ...shared(), ...options })),
    lobby: (options: LobbyOptions) =>
      keep(createLobby({ name: 'game', store: store(), clock, ...options })),
    stored: () => socialContentsOf(store()),
  };
}

/** Defines the same tests for memory and for a real Redis. */
export function onEachStore(
  title: string,
  define: (start: () => ReturnType<typeof world>) => void,
) {
  describe(`${title}, in memory`, () => define(() => world()));
  describe(`${title}, on Redis`, () => {
    let redis: RedisServer;
    beforeAll(async () => void (redis = await startRedis()));
    afterAll(() => redis.stop());
    define(() => world(redis.url));
  });
}

/** Waits for news from another process, which no clock brings. */
export const soon = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** Joins a channel and notes all that follows. */
export async function listen(chat: Chat, channel: string, playerId: string, options = {}) {
  const heard: ChatMessage[] = [];
  const ends: string[] = [];
  const subscription = await chat.join(channel, playerId, (message) => heard.push(message), {
    onEnd: (reason) => void ends.push(reason),
    ...options,
  });
  return { heard, ends, subscription, texts: () => heard.map(({ text }) => text) };
}
