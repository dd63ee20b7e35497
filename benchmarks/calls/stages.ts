// Matches of 5 v 5 on game servers of 50 slots, in four regions. Half of them are running, and half
// have finished and left a summary. Each kind of stage has a mode of its own.
import { randomBytes } from 'node:crypto';
import { createLobby, type Match, type Stage } from 'lobby-sdk';
import { draft, readyCheck, rematch, serverPool, summaries, veto, vote } from 'lobby-sdk/stages';
import type { PostMatchChoice } from 'lobby-sdk/stages';
import { closedLoop } from '../load.js';
import type { Call, Scene } from './scene.js';

const CAPACITY = 10;
const SLOTS = 50;
const HOUR_MS = 3_600_000;
const named = (kind: string, length: number): string[] =>
  Array.from({ length }, (_, index) => `${kind}-${index}`);

export const scene: Scene = {
  unit: 'matches',
  usual: 500,
  async open(store, size) {
    const pool = serverPool({
      secret: randomBytes(32),
      heartbeatTimeoutMs: HOUR_MS,
      acknowledgeTimeoutMs: HOUR_MS,
      arrivalTimeoutMs: HOUR_MS,
    });
    const results = summaries();
    const after = rematch();
    const shape = { capacity: CAPACITY, teams: 2 };
    const withStage = (stage: Stage) => ({ ...shape, stages: [stage] });
    const lobby = createLobby({
      name: 'calls',
      store,
      plugins: [pool, results, after],
      modes: {
        plain: shape,
        readyCheck: withStage(readyCheck()),
        vote: withStage(vote({ options: named('map', 7) })),
        veto: withStage(veto({ options: named('map', 7) })),
        draft: withStage(draft({ options: named('hero', 150) })),
      },
    });
    const serverIds = named('server', (2 * size) / SLOTS);
    const register = (id: string, index: number): Promise<unknown> =>
      pool.register({ id, slots: SLOTS, region: `region-${index % 4}`, connection: { host: id } });
    await Promise.all(serverIds.map(register));
    const hostOf = new Map<string, string>();
    lobby.on('servers:offered', (offer) => {
      const { matchId, serverId } = offer as { matchId: string; serverId: string };
      hostOf.set(matchId, serverId);
    });

    let serial = 0;
    async function start(mode = 'plain'): Promise<Match> {
      const ids = named(`player-${serial++}`, CAPACITY);
      await Promise.all(ids.map((id) => lobby.join({ id }, { mode })));
      return (await lobby.locate(ids[0]!))!.match!;
    }
    const launch = ({ id }: Match): Promise<Match> => pool.acknowledge(hostOf.get(id)!, id);
    const finish = ({ id, players }: Match): Promise<unknown> =>
      lobby.finish(id, {
        ranks: [1, 2],
        playerStats: Object.fromEntries(players.map(({ id }, score) => [id, { score, deaths: 3 }])),
      });
    async function arrive({ id }: { id: string }): Promise<void> {
      const { serverId, token } = await pool.token(id);
      await pool.redeem(serverId, token);
    }
    const running: Match[] = [];
    const finished: Match[] = [];
    await closedLoop(32, size, async (caller) => {
      const match = await start().then(launch);
      await (caller % 2 ? finish(match) : Promise.all(match.players.map(arrive)));
      (caller % 2 ? finished : running).push(match);
    });

    const pick = <Item>(items: Item[], round: number): Item => items[(round * 7) % items.length]!;
    let match: Match | undefined;
    let playerId = '';
    let token = { serverId: '', token: '' };
    /** Replaces the last round's match, so that the scene keeps its size. */
    async function fresh(mode?: string): Promise<Match> {
      if (match && (await lobby.getMatch(match.id))?.state !== 'finished')
        await lobby.cancel(match.id);
      match = await start(mode);
      playerId = match.teams[0]![0]!.id;
      return match;
    }
    const act = (mode: string, action: { type: string; option?: string }): Call => ({
      before: () => fresh(mode),
      run: () => lobby.act(playerId, action),
    });
    const choose = (choice: PostMatchChoice): Call => ({
      before: () => fresh().then(finish),
      run: () => after.choose(playerId, choice),
    });
    const spare = (round: number): Promise<unknown> => register(`spare-${round}`, round);

    return {
      'act, readyCheck': act('readyCheck', { type: 'accept' }),
      'act, vote': act('vote', { type: 'vote', option: 'map-3' }),
      'act, veto': act('veto', { type: 'ban', option: 'map-3' }),
      'act, draft hover': act('draft', { type: 'hover', option: 'hero-99' }),
      'act, draft lock': act('draft', { type: 'lock', option: 'hero-99' }),
      'locate, in a draft': () => lobby.locate(playerId),
      register: (round) => register(serverIds[round % serverIds.length]!, round % serverIds.length),
      heartbeat: (round) => pool.heartbeat(pick(serverIds, round)),
      orders: (round) => pool.orders(pick(serverIds, round)),
      list: () => pool.list(),
      acknowledge: { before: () => fresh(), run: () => launch(match!) },
      decline: {
        before: () => fresh(),
        run: () => pool.decline(hostOf.get(match!.id)!, match!.id),
      },
      attendance: (round) => pool.attendance(pick(running, round).id),
      token: (round) => pool.token(pick(running, round).players[3]!.id),
      redeem: {
        before: async (round) => (token = await pool.token(pick(running, round).players[3]!.id)),
        run: () => pool.redeem(token.serverId, token.token),
      },
      'finish, with a summary': { before: () => fresh().then(launch), run: () => finish(match!) },
      'summaries.get': (round) => results.get(pick(finished, round).id),
      'choose rematch': choose({ type: 'rematch' }),
      'choose decline': choose({ type: 'decline' }),
      'choose requeue withTeam': choose({ type: 'requeue', withTeam: true }),
      'locate, post-match': () => lobby.locate(playerId),
      'choose requeue': {
        before: () => lobby.leave(playerId).then(() => fresh().then(finish)),
        run: () => after.choose(playerId, { type: 'requeue' }),
      },
      drain: {
        before: (round) => pool.unregister(`spare-${round - 1}`).then(() => spare(round)),
        run: (round) => pool.drain(`spare-${round}`),
      },
      unregister: { before: spare, run: (round) => pool.unregister(`spare-${round}`) },
    };
  },
};
