import { createConduct, erasePlayer } from '@lobby-sdk/social';
import { readyCheck, rematch } from 'lobby-sdk/stages';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, soon, world } from '../../../../test/speech-fixtures.js';
import { codeOf, fill } from '../../../../test/stage-fixtures.js';

const SPOTLESS = { score: 100, isLow: false, strikes: 0, penalties: [] };
const IDLE = { idleMs: HOUR };
const ruling = { by: 'mod-1', reason: 'appeal' };

function setUp({ plugins = [], ...lobbyOptions } = {}, options = {}) {
  const game = world();
  const { clock } = game;
  const conduct = game.part(createConduct, options);
  const lobby = game.lobby({ capacity: 2, ...lobbyOptions, plugins: [conduct, ...plugins] });
  const checked = game.lobby({
    name: 'checked',
    capacity: 2,
    stages: [readyCheck()],
    plugins: [conduct],
  });
  async function standing(playerId = 'ada') {
    await clock.advance(0);
    return conduct.standing(playerId);
  }
  return {
    ...game,
    conduct,
    lobby,
    checked,
    standing,
    async host(playerIds, where = lobby) {
      const { code } = await where.createRoom({ private: true });
      for (const id of playerIds) await where.enqueue({ id }, { code });
      return (await where.locate(playerIds[0])).match;
    },
    async dodge() {
      await fill(checked, 'ada', 'bob');
      await checked.leave('ada');
      await checked.leave('bob');
    },
    async abandon() {
      const { id } = await fill(lobby, 'ada', 'bob');
      await lobby.abandon('ada');
      await lobby.finish(id);
    },
    /** Waits out ada's latest penalty, and gives its kind and its length in minutes. */
    async serve() {
      const { kind, at, until } = (await standing()).penalties.at(-1);
      if (kind === 'warning') return kind;
      await clock.advance(until - clock.now());
      return `${kind} ${(until - at) / MINUTE}`;
    },
    report: (matchId, reporterId, targetId = 'ada') =>
      codeOf(conduct.report({ matchId, reporterId, targetId, category: 'griefing' })),
  };
}

describe('a hosted room', () => {
  it('makes no offence of a dodge, a no-show, an abandon or a signal', async () => {
    let context;
    const { conduct, lobby, checked, host, standing } = setUp({
      plugins: [{ name: 'server', setup: (given) => void (context = given) }],
    });
    await host(['ada', 'bob'], checked);
    await checked.leave('ada');
    for (const offend of [
      () => lobby.abandon('ada'),
      () => context.run((tx) => context.commands.remove(tx, 'ada', { reason: 'no-show' })),
      async (id) => expect(await conduct.signal(id, 'ada', IDLE)).toEqual(['idleMs']),
    ]) {
      const { id } = await host(['ada', 'bob']);
      await offend(id);
      await lobby.finish(id);
    }
    expect(await standing()).toEqual(SPOTLESS);
  });

  it.each([true, false])('counts leaving a rematch only if it is rated (%s)', async (rated) => {
    const after = rematch({ rated });
    const { conduct, lobby, clock, standing } = setUp({ plugins: [after] });
    await lobby.finish((await fill(lobby, 'ada', 'bob')).id, { ranks: [1, 2] });
    for (const id of ['ada', 'bob']) await after.choose(id, { type: 'rematch' });
    await clock.advance(100);
    await conduct.signal((await lobby.locate('bob')).match.id, 'bob', IDLE);
    expect(await lobby.abandon('ada')).toBe(true);
    for (const id of ['ada', 'bob']) expect((await standing(id)).strikes).toBe(rated ? 1 : 0);
  });

  it('counts one report a match, and each reporter once in 30 days', async () => {
    const { lobby, clock, host, report, standing } = setUp({ capacity: 4 });
    async function gangUp() {
      const { id } = await host(['ada', 'x', 'y', 'z']);
      for (const reporterId of 'xyz') expect(await report(id, reporterId)).toBe('ok');
      await lobby.finish(id);
      return (await standing()).score;
    }
    const scores = [];
    for (let round = 0; round < 8; round++) scores.push(await gangUp());
    expect(scores).toEqual([99, 98, 97, 97, 97, 97, 97, 97]);
    expect((await standing()).penalties).toEqual([]);
    await clock.advance(30 * DAY);
    expect(await gangUp()).toBe(96);
  });
});

it('lets a player leave a match that holds only them or their party', async () => {
  const { lobby, checked, standing } = setUp();
  await fill(checked, ['ada', 'mate']);
  await checked.leave('ada');
  await fill(lobby, ['ada', 'mate']);
  for (const id of ['ada', 'mate']) await lobby.abandon(id);
  expect([await standing(), await standing('mate')]).toEqual([SPOTLESS, SPOTLESS]);

  const alone = setUp({ capacity: 1 });
  await fill(alone.lobby, 'ada');
  await alone.lobby.abandon('ada');
  expect(await alone.standing()).toEqual(SPOTLESS);
});

describe('a penalty', () => {
  const chatless = { kind: 'chat-restriction', durationMs: HOUR };
  const cooldown = { kind: 'queue-cooldown', durationMs: MINUTE };

  it.each([
    [undefined, ['warning', 'queue-cooldown 5', 'queue-cooldown 30', 'queue-cooldown 30']],
    [[chatless, chatless, cooldown, { kind: 'permanent-ban' }], Array(4).fill('queue-cooldown 1')],
    [[{ kind: 'warning' }, chatless], Array(4).fill('warning')],
  ])('for dodging never restricts chat or bans, on any ladder (%#)', async (ladder, expected) => {
    const { dodge, serve } = setUp({}, { ladder });
    const served = [];
    while (served.length < expected.length) served.push(await dodge().then(serve));
    expect(served).toEqual(expected);
  });

  it.each([
    [1, 'queue-cooldown 5'],
    [2, 'queue-cooldown 5'],
    [3, 'queue-cooldown 30'],
    [4, 'temporary-ban 1440'],
  ])('follows on from a stored position of %i on the whole ladder', async (strikes, next) => {
    const { conduct, lobby, part, abandon, serve, clock } = setUp();
    // On a ladder of warnings every step is a rung, so each signal stores one more.
    const earlier = part(createConduct, { ladder: Array(7).fill({ kind: 'warning' }) });
    for (let n = 0; n < strikes; n++) {
      const { id } = await fill(lobby, 'ada', 'bob');
      await lobby.finish(id);
      await clock.advance(0);
      await earlier.signal(id, 'ada', IDLE);
    }
    expect((await conduct.standing('ada')).strikes).toBe(Math.max(1, strikes - 1));
    expect(await abandon().then(serve)).toBe(next);
  });

  it('gives back one rung when it is lifted', async () => {
    const { conduct, dodge, serve, standing } = setUp();
    await dodge().then(serve).then(dodge);
    await conduct.lift('ada', (await standing()).penalties.at(-1).id, ruling);
    expect(await standing()).toMatchObject({ score: 97, strikes: 1 });
    expect(await dodge().then(serve)).toBe('queue-cooldown 5');
  });

  it('is not forgiven sooner for a dodge or a lift while a ban lasts', async () => {
    const ladder = [{ kind: 'warning' }, cooldown, { kind: 'temporary-ban', durationMs: DAY }];
    const { conduct, checked, lobby, abandon, serve, standing, clock } = setUp(
      {},
      { ladder, forgiveAfterMs: HOUR },
    );
    await abandon().then(serve).then(abandon).then(serve);
    const { id } = await fill(lobby, 'ada', 'bob');
    await fill(checked, 'ada', 'cy');
    await conduct.signal(id, 'ada', IDLE);
    await checked.leave('ada');
    await conduct.lift('ada', (await standing()).penalties[0].id, ruling);
    await clock.advance(DAY);
    expect((await standing()).strikes).toBe(2);
  });

  it('is one rung for offences that an outage held up, and the next one climbs', async () => {
    const { part, lobby: open, clock } = world();
    const conduct = part(createConduct);
    let isDown = true;
    const flaky = {
      name: 'conduct',
      onOutcome: (...given) =>
        isDown ? Promise.reject(new Error('down')) : conduct.onOutcome(...given),
    };
    const lobby = open({ capacity: 2, plugins: [flaky] });
    lobby.on('error', () => {});
    async function abandon() {
      const { id } = await fill(lobby, 'ada', 'bob');
      await lobby.abandon('ada');
      await lobby.finish(id);
      await clock.advance(MINUTE);
    }
    for (let n = 0; n < 4; n++) await abandon();
    isDown = false;
    await clock.advance(HOUR);
    expect(await conduct.standing('ada')).toMatchObject({ score: 52, strikes: 1 });
    await abandon();
    expect((await conduct.standing('ada')).strikes).toBe(2);
  });
});

describe('one match', () => {
  it('counts once and earns an offender nothing, though it ends a month later', async () => {
    const { conduct, lobby, clock, report, standing } = setUp({ matchTtlMs: 31 * DAY });
    const { id } = await fill(lobby, 'ada', 'bob');
    await conduct.signal(id, 'ada', IDLE);
    await report(id, 'bob');
    await lobby.release(id);
    await clock.advance(29 * DAY);
    await conduct.signal(id, 'ada', IDLE);
    await lobby.finish(id);
    expect(await report(id, 'bob')).toBe('ALREADY_REPORTED');
    expect((await standing()).score).toBe(89);
  });

  it('loses its credit when a signal follows the result', async () => {
    const { conduct, lobby, abandon, standing } = setUp();
    await abandon();
    const { id } = await fill(lobby, 'ada', 'bob');
    await lobby.finish(id);
    expect((await standing()).score).toBe(90);
    await conduct.signal(id, 'ada', IDLE);
    expect((await standing()).score).toBe(78);
  });
});

describe('a report', () => {
  it('is taken in a match that was cancelled after its launch', async () => {
    const { lobby, clock, report } = setUp({ onMatch: () => ({ port: 7777 }) });
    const { id } = await fill(lobby, 'ada', 'bob');
    await clock.advance(MINUTE);
    await lobby.cancel(id);
    expect(await report(id, 'bob')).toBe('ok');
    await clock.advance(0);
    await lobby.close();
    expect(await report(id, 'ada', 'bob')).toBe('ok');
  });

  it('reaches somebody who left a drop-in match, for as long as reports are open', async () => {
    const { lobby, clock, report, stored } = setUp({ capacity: 4, minPlayers: 1, dropIn: true });
    const { id } = await fill(lobby, 'bob', 'ada', 'cy');
    await lobby.leave('ada');
    expect([await report(id, 'bob'), await report(id, 'ada', 'bob')]).toEqual(['ok', 'ok']);
    await clock.advance(HOUR + 2 * MINUTE);
    expect(await report(id, 'cy')).toBe('NOT_IN_MATCH');
    await soon(async () => expect(JSON.stringify(await stored())).not.toContain('leavers'));
  });

  it('does not reach somebody who was erased during a drop-in match, or after leaving it', async () => {
    const { lobby, clock, report } = setUp({ capacity: 4, minPlayers: 1, dropIn: true });
    const { id } = await fill(lobby, 'bob', 'ada', 'cy');
    await lobby.leave('ada');
    for (const playerId of ['ada', 'cy']) await erasePlayer(playerId, lobby.backend);
    await clock.advance(0);
    expect(await report(id, 'bob')).toBe('NOT_IN_MATCH');
    expect(await report(id, 'bob', 'cy')).toBe('NOT_IN_MATCH');
  });
});
