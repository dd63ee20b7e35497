import fc from 'fast-check';
import { createLobby } from 'lobby-sdk';
import { draft } from 'lobby-sdk/stages';
import { expect, it } from 'vitest';
import {
  cluster,
  codeOf,
  fill,
  idsOf,
  onEachStore,
  viewOf,
} from '../../../../../../test/stage-fixtures.js';

const options = ['axe', 'bow', 'cat', 'dog', 'elk', 'fox', 'gnu', 'hen', '', '__proto__'];
const lock = (option) => ({ type: 'lock', option });
const hover = (option) => ({ type: 'hover', option });

async function drafting(rules, { open, clock } = cluster()) {
  const shape = { capacity: 6, teams: 2, stages: [draft({ options, timeoutMs: 1000, ...rules })] };
  const lobby = open(shape);
  const match = await fill(lobby, 'a', 'b', 'c', 'd', '', '__proto__');
  const [A, B] = match.teams.map(idsOf);
  const result = async () => (await lobby.getMatch(match.id)).stages?.draft;
  return { lobby, clock, A, B, result, other: () => open(shape) };
}

it.each([
  ['snake', 'A BB AA B'],
  ['alternate', 'A B A B A B'],
  ['blind', 'AAABBB'],
  [[1, 1, 0], 'BB A B AA'],
])('picks in the order %j', async (order, expected) => {
  const { lobby, clock, A, result } = await drafting({ order });
  const turns = [];
  for (let view; (view = await viewOf(lobby, 'a')); await clock.advance(1000))
    turns.push(view.turn.playerIds.map((id) => (A.includes(id) ? 'A' : 'B')).join(''));
  expect(turns.join(' ')).toBe(expected);
  expect((await result()).automatic).toHaveLength(6);
});

it('bans first, and refuses what is out of turn, banned, taken or said twice', async () => {
  const { lobby, clock, A, B } = await drafting({ bans: 1 });
  const attempt = (id, action) => codeOf(lobby.act(id, action));
  expect(await attempt(A[0], lock('axe'))).toBe('NOT_YOUR_TURN');
  expect(await attempt(B[0], { type: 'ban', option: 'axe' })).toBe('NOT_YOUR_TURN');
  await lobby.act(A[0], { type: 'ban', option: 'axe' });
  await lobby.act(B[0], hover('cat'));
  await clock.advance(1000);
  expect(await attempt(A[0], lock('axe'))).toBe('OPTION_TAKEN');
  expect(await attempt(A[0], lock('yak'))).toBe('UNKNOWN_OPTION');
  expect(await attempt(A[0], { type: 'lock' })).toBe('INVALID_ACTION');
  await lobby.act(A[0], lock('bow'));
  expect(await attempt(A[0], lock('dog'))).toBe('ALREADY_ACTED');
  expect(await attempt(B[1], lock('bow'))).toBe('OPTION_TAKEN');
  await lobby.act(B[0], { type: 'lock' });
  expect(await viewOf(lobby, B[1])).toEqual({
    turn: { action: 'lock', playerIds: [B[1]] },
    isMyTurn: true,
    available: options.slice(3),
    bans: ['axe'],
    picks: { [A[0]]: 'bow', [B[0]]: 'cat' },
    hovers: {},
  });
});

it('shows blind picks and hovers to teammates only, and lets the other team pick the same', async () => {
  const { lobby, clock, A, B, result } = await drafting({ order: 'blind' });
  const events = [];
  lobby.on('stage:changed', (event) => events.push(event));
  await lobby.act(A[0], lock('axe'));
  await lobby.act(A[1], hover('bow'));
  expect(await viewOf(lobby, A[2])).toMatchObject({
    picks: { [A[0]]: 'axe' },
    hovers: { [A[1]]: 'bow' },
  });
  const seen = await lobby.locate(B[0]);
  expect(seen.stage.view.available).toEqual(options);
  delete seen.stage.view.available;
  expect(events).toHaveLength(2);
  expect(JSON.stringify([seen, events])).not.toMatch(/"axe"|"bow"/);
  await lobby.act(B[0], lock('axe'));
  await clock.advance(1000);
  expect((await result()).picks).toMatchObject({ [A[0]]: 'axe', [B[0]]: 'axe', [A[1]]: 'bow' });
});

onEachStore('a draft', (start) => {
  it('gives a hero to one of two players who lock it at once on two processes', async () => {
    const { lobby, A, B, other } = await drafting({}, start());
    const second = other();
    await second.act(A[0], lock('axe'));
    const codes = await Promise.all([
      codeOf(lobby.act(B[0], lock('bow'))),
      codeOf(second.act(B[1], lock('bow'))),
    ]);
    expect(codes.toSorted()).toEqual(['OPTION_TAKEN', 'ok']);
    expect((await viewOf(lobby, 'a')).picks).toEqual({
      [A[0]]: 'axe',
      [B[codes.indexOf('ok')]]: 'bow',
    });
  });
});

it('ends with a legal pick for everyone, whatever they do', async () => {
  const move = fc.record({
    seat: fc.nat(5),
    type: fc.constantFrom('ban', 'hover', 'lock', 'lock', 'wait'),
    option: fc.constantFrom(...options),
  });
  const rules = fc.record({
    bans: fc.nat(2),
    order: fc.constantFrom('snake', 'alternate', 'blind'),
    unique: fc.constantFrom('match', 'team'),
  });
  const property = fc.asyncProperty(
    rules,
    fc.array(move, { maxLength: 60, size: 'max' }),
    async (given, moves) => {
      const { lobby, clock, A, B, result } = await drafting(given);
      const locked = [];
      for (const { seat, type, option } of moves) {
        const id = [...A, ...B][seat];
        if (type === 'wait') await clock.advance(500);
        else if ((await codeOf(lobby.act(id, { type, option }))) === 'ok' && type === 'lock')
          locked.push([id, option]);
      }
      await clock.advance(10_000);
      const { picks, bans, automatic } = await result();
      for (const group of given.unique === 'team' ? [A, B] : [[...A, ...B]]) {
        const used = [...bans, ...group.map((id) => picks[id])];
        expect(options.filter((option) => used.includes(option))).toHaveLength(used.length);
      }
      for (const [id, option] of locked) expect(picks[id]).toBe(option);
      expect(automatic).toHaveLength(6 - locked.length);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 40 });
});

it('is refused by createLobby if it could never end', () => {
  const open = (rules) => () =>
    createLobby({ capacity: 10, teams: 2, stages: [draft({ options, ...rules })] });
  expect(open({ bans: 1 })).toThrow(/need 12, and it lists 10/);
  expect(open({ order: [0] })).toThrow(/name each team/);
  expect(open({ order: [0, 2] })).toThrow(/name each team/);
});
