import { once } from 'node:events';
import express from 'express';
import { createLobby } from 'lobby-sdk';
import { manualClock } from 'lobby-sdk/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { lobbyRoutes } from './http-api.js';
import { authenticate, HIDDEN } from './players.fixture.js';

const DUEL = '{"mode": "duel"}';

async function serve() {
  const clock = manualClock();
  const onMatch = () => ({ port: 7777 });
  const lobby = createLobby({ clock, modes: { duel: { capacity: 2 } }, onMatch });
  const http = express().use(lobbyRoutes(lobby, authenticate)).listen(0, '127.0.0.1');
  await once(http, 'listening');
  onTestFinished(() => (http.close(), lobby.close()));
  async function ask(method, token, body?) {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const url = `http://127.0.0.1:${http.address().port}/ticket`;
    const response = await fetch(url, { method, headers, body });
    const text = await response.text();
    expect(text).not.toMatch(HIDDEN);
    return { status: response.status, body: JSON.parse(text) };
  }
  return { clock, lobby, ask };
}

it('matches two players who poll', async () => {
  const { ask } = await serve();
  expect((await ask('GET', 'token-ada')).body).toBeNull();
  expect((await ask('PUT', 'token-ada', DUEL)).body.state).toBe('seated');
  await ask('PUT', 'token-bo', DUEL);
  const connection = async () => (await ask('PUT', 'token-ada', DUEL)).body.match.connection;
  await expect.poll(connection, { timeout: 20_000 }).toEqual({ port: 7777 });
  expect((await ask('GET', 'token-bo')).body.state).toBe('in-match');
  expect((await ask('DELETE', 'token-bo')).status).toBe(409);
});

it('takes identity from the token alone', async () => {
  const { ask, lobby } = await serve();
  await ask('PUT', 'token-ada', '{"mode": "duel", "id": "bo", "rating": 1}');
  expect((await lobby.locate('ada')).ticket.players).toMatchObject([{ id: 'ada', rating: 1777 }]);
  expect((await ask('DELETE', 'token-bo')).body).toEqual({ left: false });
  expect((await ask('DELETE', 'token-ada')).body).toEqual({ left: true });
});

it('keeps a ticket while its client polls, and drops it when that stops', async () => {
  const { ask, clock } = await serve();
  const { ticket } = (await ask('PUT', 'token-ada', DUEL)).body;
  for (let poll = 0; poll < 3; poll++) {
    await clock.advance(10_000);
    expect((await ask('PUT', 'token-ada', DUEL)).body.ticket.id).toBe(ticket.id);
  }
  await clock.advance(16_000);
  expect((await ask('GET', 'token-ada')).body).toEqual({ state: 'removed', reason: 'expired' });
});

it.each([
  [401, 'UNAUTHENTICATED', undefined, DUEL],
  [401, 'UNAUTHENTICATED', 'wrong', DUEL],
  [500, 'INTERNAL', 'broken', DUEL],
  [400, 'BAD_BODY', 'token-ada', '{'],
  [413, 'BAD_BODY', 'token-ada', JSON.stringify({ mode: 'x'.repeat(2000) })],
  [400, 'UNKNOWN_MODE', 'token-ada', '{"mode": "chess"}'],
  [400, 'INVALID_ARGUMENT', 'token-ada', '{"mode": 7}'],
])('answers %i %s to a bad request', async (status, code, token, body) => {
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const { ask, lobby } = await serve();
  expect(await ask('PUT', token, body)).toMatchObject({ status, body: { error: { code } } });
  expect(await lobby.locate('ada')).toBeUndefined();
});
