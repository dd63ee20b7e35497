import { skillWindow } from 'lobby-sdk';
import { expect, it } from 'vitest';
import { heard, inTurn, matchOf, memoryWorld, players } from '../../../../test/world.js';

it('reads and hears the same through JSON as the process that wrote it', async () => {
  const { open, clock, connect } = memoryWorld();
  const inner = connect();
  const commit = (name, given) => inner.commit(name, JSON.parse(JSON.stringify(given)));
  const options = {
    store: { ...inner, keepsObjects: false, commit },
    onMatch: () => ({ url: 'somewhere' }),
    modes: {
      open: {
        capacity: 4,
        teams: 2,
        backfill: true,
        rooms: [{ id: 'r', name: 'R', data: { map: 1 } }],
      },
      ranked: { capacity: 2, strategy: skillWindow() },
    },
  };
  const [writer, reader] = [open(options), open(options)];
  await reader.status();
  const names = [
    'room:created',
    'room:destroyed',
    'ticket:seated',
    'match:started',
    'match:finished',
  ];
  const [written, read] = [writer, reader].map((lobby) => names.map((name) => heard(lobby, name)));

  const party = [{ id: 'a', rating: 1, data: [null] }, { id: 'b' }];
  await writer.join(party, {
    mode: ['open', 'ranked'],
    priority: 5,
    regions: ['eu'],
    ttlMs: 99_999,
  });
  await clock.advance(1234.5);
  await inTurn((player) => writer.join(player, { mode: 'open' }), players('c', 'd'));
  await inTurn((player) => writer.enqueue(player, { mode: 'ranked' }), players('e', 'f'));
  await writer.abandon('c');
  await writer.join(
    { id: 'g' },
    { code: (await writer.createRoom({ mode: 'open', private: true })).code },
  );
  await clock.advance(2000);
  await writer.finish((await matchOf(writer, 'e')).id, { scores: [3, 1] });

  const everything = (lobby) => Promise.all([lobby.status(), ...[...'abcdefg'].map(lobby.locate)]);
  const expected = await everything(writer);
  expect(await everything(reader)).toEqual(expected);
  expect(await everything(open(options))).toEqual(expected);
  expect(read).toEqual(written);
  expect(read.map((payloads) => payloads.length)).toEqual([2, 1, 6, 2, 1]);
});
