import { once } from 'node:events';
import { createServer } from 'node:http';
import { matchMaker, Server } from '@colyseus/core';
import { Client } from '@colyseus/sdk';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { createGateway } from '@lobby-sdk/gateway';
import { connect } from '@lobby-sdk/gateway/client';
import { createLobby } from 'lobby-sdk';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { hostMatches, launch } from './colyseus.js';
import { authenticate, HIDDEN } from './players.fixture.js';

const eventually = (read) => expect.poll(read, { timeout: 20_000 });
const lobby = createLobby({ modes: { duel: { capacity: 2 } }, onMatch: launch });
const [front, back] = [createServer(), createServer()];
const gateway = createGateway({ server: front, lobby, authenticate });
const transport = new WebSocketTransport({ server: back });
const colyseus = new Server({ transport, greet: false, gracefullyShutdown: false });

beforeAll(async () => {
  hostMatches(colyseus, lobby, authenticate);
  await colyseus.listen(0, '127.0.0.1');
  await once(front.listen(0, '127.0.0.1'), 'listening');
});
afterAll(async () => {
  await gateway.close();
  front.close();
  await colyseus.gracefullyShutdown(false);
  await lobby.close();
});

async function queue(id) {
  const client = await connect(`ws://127.0.0.1:${front.address().port}`, { token: `token-${id}` });
  await client.join({ mode: 'duel' });
  const { match } = await client.waitFor(({ state }) => state === 'in-match');
  client.close();
  return match.connection.roomId;
}
const pair = async (...ids) => (await Promise.all(ids.map(queue)))[0];

function sdk(token) {
  const client = new Client(`ws://127.0.0.1:${back.address().port}`);
  client.auth.token = token;
  return client;
}
const enter = (id, roomId) => sdk(`token-${id}`).joinById(roomId);

/** Moves a room's own clock, which Colyseus does not let a test replace. */
function pass(roomId, ms) {
  for (const timer of [...matchMaker.getLocalRoomById(roomId).clock.delayed]) {
    if (timer.active) timer.tick(ms);
  }
}

it('hosts a match in a room, and reports its winner to the lobby', async () => {
  const roomId = await pair('ada', 'bo');
  const rooms = [await enter('ada', roomId), await enter('bo', roomId)];
  const endings = rooms.map((room) => new Promise((done) => room.onMessage('ended', done)));
  rooms[1].send('press');
  const [ended] = await Promise.all(endings);
  expect(ended.teams[ended.result.ranks.indexOf(1)]).toEqual([{ id: 'bo' }]);
  expect(JSON.stringify(ended)).not.toMatch(HIDDEN);
  expect((await lobby.locate('ada')).state).toBe('post-match');
  await eventually(() => matchMaker.query({ roomId })).toEqual([]);
});

it('makes one room when a launch is repeated, and closes it on a cancel', async () => {
  const roomId = await pair('cy', 'di');
  const room = matchMaker.getLocalRoomById(roomId);
  expect(await launch(await lobby.getMatch(roomId))).toEqual({ roomId });
  expect(matchMaker.getLocalRoomById(roomId) === room).toBe(true);
  await lobby.cancel(roomId, { requeue: false });
  await eventually(() => matchMaker.query({ roomId })).toEqual([]);
});

it('admits only the players of the match, and lets no client make a room', async () => {
  const roomId = await pair('ed', 'flo');
  await expect(enter('stranger', roomId)).rejects.toThrow('not in this match');
  await expect(sdk('wrong').joinById(roomId)).rejects.toThrow('onAuth failed');
  await expect(sdk('token-ed').create('game', { match: {} })).rejects.toThrow('invalid method');
  await (await enter('ed', roomId)).leave();
});

it('lets a player return, and gives up on those who stay away', async () => {
  const roomId = await pair('gus', 'hal');
  await (await enter('gus', roomId)).leave();
  const gus = await enter('gus', roomId);
  pass(roomId, 31_000);
  await eventually(async () => (await lobby.getMatch(roomId)).abandoned).toEqual(['hal']);
  await expect(enter('hal', roomId)).rejects.toThrow('not in this match');

  await gus.leave();
  await eventually(() => matchMaker.getLocalRoomById(roomId).clients.length).toBe(0);
  pass(roomId, 31_000);
  await eventually(() => matchMaker.query({ roomId })).toEqual([]);
});
