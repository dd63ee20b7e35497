import { createChat, createParties, createVoice } from '@lobby-sdk/social';
import { manualClock } from 'lobby-sdk/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { eventually, openLobby, rawClient, serve } from '../gateway/serve.fixture.js';

const provider = {
  reentryMs: 0,
  authorize: async () => 'key',
  participants: async () => [],
  update: async () => {},
  remove: async () => {},
};
const STAFF = { channel: 'staff' };
const staffOnly = async ({ id }, channel) => channel !== 'staff' || id === 'ada';

async function start(namedChannels) {
  const parties = createParties();
  const parts = {
    voice: createVoice({ parties, provider }),
    chat: createChat({ parties }),
    parties,
  };
  for (const part of Object.values(parts)) onTestFinished(() => part.close());
  const { url } = await serve(openLobby({ capacity: 2 }), {
    ...parts,
    namedChannels,
    clock: manualClock(),
  });
  return { ...parts, url, ada: await rawClient(url, 'ada'), bo: await rawClient(url, 'bo') };
}

describe('a named voice channel', () => {
  it.each(['staff', '@party', '@Party:1', ''])(
    'such as "%s" admits no client by default',
    async (channel) => {
      const { ada, voice } = await start();
      expect((await ada.ask('voice.join', { channel })).error.code).toBe('NOT_A_MEMBER');
      expect((await voice.join(channel, 'ada')).credentials).toBe('key');
    },
  );

  it('admits those whom the gateway is told to', async () => {
    const { ada, bo } = await start({ voice: staffOnly });
    expect((await ada.ask('voice.join', STAFF)).result.credentials).toBe('key');
    expect((await bo.ask('voice.join', STAFF)).error.code).toBe('NOT_A_MEMBER');
  });
});

it('keeps a party’s voice channel for its members, whatever the gate says', async () => {
  const { ada, bo, parties } = await start({ voice: () => true });
  const channel = `@party:${(await parties.create('ada')).id}`;
  expect((await ada.ask('voice.join', { channel })).result.credentials).toBe('key');
  expect((await bo.ask('voice.join', { channel })).error.code).toBe('NOT_A_MEMBER');
});

it('limits how many voice rooms a player can have checked', async () => {
  const { ada } = await start({ voice: () => true });
  const replies = await Promise.all(
    Array.from({ length: 31 }, (_, i) => ada.ask('voice.join', { channel: `room-${i}` })),
  );
  expect(replies.flatMap(({ error }) => error?.code ?? [])).toEqual(['RATE_LIMITED']);
});

describe('a named chat channel with a gate', () => {
  it('keeps its messages, history and members from others, also when they resume', async () => {
    const { ada, bo, url, chat } = await start({ chat: staffOnly });
    await ada.ask('chat.join', STAFF);
    await ada.ask('chat.send', { ...STAFF, text: 'secret' });
    for (const method of ['chat.join', 'chat.history', 'chat.members'])
      expect((await bo.ask(method, STAFF)).error.code).toBe('NOT_A_MEMBER');

    const cy = await rawClient(url);
    await cy.ask('hello', { version: 1, token: 'cy', chat: [{ ...STAFF, after: 0 }] });
    await eventually(() => expect(cy.texts.join()).toContain('chat.ended'));
    expect([...bo.texts, ...cy.texts].join()).not.toContain('secret');
    expect(await chat.members('staff', 'ada')).toEqual(['ada']);
  });

  it('takes a message that is sent straight behind the join', async () => {
    const { ada } = await start({ chat: staffOnly });
    void ada.ask('chat.join', STAFF);
    expect((await ada.ask('chat.send', { ...STAFF, text: 'hi' })).result.seq).toBe(1);
  });
});
