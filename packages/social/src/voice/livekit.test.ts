// The real livekit-server-sdk, against a mock of the server's room API. No LiveKit server runs here.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createVoice } from '@lobby-sdk/social';
import { TokenVerifier } from 'livekit-server-sdk';
import { expect, it, onTestFinished } from 'vitest';
import { world } from '../../../../test/speech-fixtures.js';
import { liveKit } from '../livekit/index.js';

const keys = { apiKey: 'key', apiSecret: 'a-secret-that-is-only-for-this-test' };
const verifier = new TokenVerifier(keys.apiKey, keys.apiSecret);

async function setUp(secret = keys.apiSecret) {
  const rooms = new Map();
  const server = createServer(async (request, response) => {
    const { room, identity, permission } = await json(request);
    const reply = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const claims = await verifier.verify(request.headers.authorization.slice(7)).catch(() => ({}));
    if (!claims.video?.roomAdmin || claims.video.room !== room) {
      return reply(401, { code: 'unauthenticated', msg: 'invalid token' });
    }
    const present = rooms.get(room);
    const method = request.url.replace('/twirp/livekit.RoomService/', '');
    if (present && method === 'ListParticipants') {
      return reply(200, { participants: [...present.values()] });
    }
    if (!present?.has(identity)) return reply(404, { code: 'not_found', msg: 'no such thing' });
    if (method === 'UpdateParticipant') present.set(identity, { identity, permission });
    if (method === 'RemoveParticipant') present.delete(identity);
    reply(200, {});
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => (server.closeAllConnections(), void server.close()));

  const url = `ws://127.0.0.1:${server.address().port}`;
  const voice = world().part(createVoice, {
    provider: liveKit({ url, ...keys, apiSecret: secret }),
  });
  async function enter(playerId) {
    const { credentials } = await voice.join('hall', playerId);
    const { sub: identity, video } = await verifier.verify(credentials.token);
    const present = rooms.get(video.room) ?? rooms.set(video.room, new Map()).get(video.room);
    return present.set(identity, { identity, permission: { canPublish: video.canPublish } });
  }
  return { voice, url, enter };
}

it('signs a short token for one room and a microphone only', async () => {
  const { voice, url } = await setUp();
  const { credentials } = await voice.join('hall', 'ada');
  const { sub, video, exp, nbf } = await verifier.verify(credentials.token);
  expect([credentials.url, sub]).toEqual([url, 'ada']);
  expect(exp - nbf).toBeLessThanOrEqual(61);
  expect(video).toEqual({
    room: expect.stringMatching(/^[\w-]{43}$/),
    roomJoin: true,
    canSubscribe: true,
    canPublish: true,
    canPublishData: false,
    canPublishSources: ['microphone'],
  });
});

it.each(['ada', '', '"ada"', '\ud800'])('mutes, unmutes and removes the player %j', async (id) => {
  const { voice, enter } = await setUp();
  const present = await enter(id);
  const permission = () => [...present.values()][0].permission;
  await voice.mute('hall', id);
  expect([permission().canSubscribe, permission().canPublish ?? false]).toEqual([true, false]);
  await voice.unmute('hall', id);
  expect(permission().canPublish).toBe(true);
  await voice.leave('hall', id);
  await voice.leave('hall', id);
  expect(present.size).toBe(0);
});

it('lets recorders be, and takes a missing room for an empty one', async () => {
  const { voice, enter } = await setUp();
  await voice.recheck('hall');
  const recorder = { identity: 'tape', kind: 'EGRESS', permission: {} };
  const present = (await enter('ada')).set('tape', recorder);
  await voice.recheck('hall');
  expect(present.get('tape')).toBe(recorder);
});

it('reports a refused key, and names a wrong option', async () => {
  const { voice } = await setUp('another-secret-that-the-mock-does-not-know');
  await expect(voice.leave('hall', 'ada')).rejects.toThrow(/VOICE_UNAVAILABLE.*invalid token/);
  expect(() => liveKit({ ...keys, url: 'localhost' })).toThrow(/options\.url/);
});
