// Checked by `tsc`, and never run.
import { expectTypeOf } from 'vitest';
import {
  createLobby,
  type CreateLobby,
  type JoinOptions,
  type Json,
  type Lobby,
  type Match,
  type ModeOptions,
  type PluginContext,
  type PluginEvents,
} from '../index.js';
import { ladder, type Flag } from '../features/ratings/index.js';
import { readyCheck, vote, type NoShowPolicy } from '../features/stages/index.js';

const ada = { id: 'ada' };
const lobby = createLobby({
  capacity: 2,
  modes: { ranked: { stages: [readyCheck()] }, casual: {} },
  plugins: [ladder()],
});

// Events
lobby.on('match:started', (match) => expectTypeOf(match).toEqualTypeOf<Match>());
lobby.on('ladder:rated', (event) => expectTypeOf(event.playerIds).toEqualTypeOf<string[]>());
lobby.on('ladder:smurf', (flag) => expectTypeOf(flag).toExtend<Flag>());
lobby.on('ladder:boosting', (flag) => expectTypeOf(flag).toExtend<Flag>());
expectTypeOf<keyof PluginEvents['ladder:boosting']>().toEqualTypeOf<keyof Flag>();
lobby.on('servers:no-show', ({ policy }) => expectTypeOf(policy).toEqualTypeOf<NoShowPolicy>());
lobby.on('rematch:changed', ({ matchId }) => expectTypeOf(matchId).toBeString());
lobby.on('halfTime:reached', (payload) => expectTypeOf(payload).toEqualTypeOf<Json>());
declare const pluginName: string;
lobby.on(`${pluginName}:reached`, () => {});
// @ts-expect-error The lobby's event is misspelt.
lobby.on('match:startd', () => {});
// @ts-expect-error The ladder's event is misspelt.
lobby.on('ladder:ratd', () => {});
// @ts-expect-error So is one without a colon.
lobby.on('eror', () => {});

// Modes
declare const anyName: string;
declare const anyNames: string[];
declare const anyOptions: JoinOptions;
declare const maybeName: string | undefined;
declare const oneOfThem: 'ranked' | 'casual';
void lobby.join(ada);
void lobby.join(ada, { code: 'ABCD' });
void lobby.join(ada, { mode: 'ranked' });
void lobby.join(ada, { mode: oneOfThem });
void lobby.join(ada, { mode: ['ranked', 'casual'] });
void lobby.join(ada, { mode: anyName });
void lobby.join(ada, { mode: maybeName });
void lobby.join(ada, { mode: anyNames });
void lobby.join(ada, { mode: ['ranked', anyName] });
void lobby.join(ada, anyOptions);
void lobby.createRoom({ mode: anyName });
void lobby.listRooms({ mode: 'casual' });
// @ts-expect-error The mode is misspelt.
void lobby.join(ada, { mode: 'rankd' });
// @ts-expect-error The second mode is misspelt.
void lobby.enqueue(ada, { mode: ['casual', 'rankd'] });
// @ts-expect-error The mode is misspelt.
void lobby.createRoom({ mode: 'rankd' });
// @ts-expect-error The mode is misspelt.
void lobby.listRooms({ mode: 'rankd' });
// @ts-expect-error The option is misspelt.
void lobby.join(ada, { mod: 'ranked' });

export const plain: Lobby = lobby;
export const joinIn = <Name extends string>(mode: Name): unknown => plain.join(ada, { mode });
declare const modes: Record<string, ModeOptions>;
void createLobby({ modes }).join(ada, { mode: 'anything' });
void createLobby({ capacity: 2 }).join(ada, { mode: 'default' });
void createLobby({ modes: { 2: { capacity: 2 } } }).join(ada, { mode: '2' });

// Actions
void lobby.act('ada', { type: 'accept' });
// @ts-expect-error The action is misspelt.
void lobby.act('ada', { type: 'acept' });

// Data together with stages and modes
interface Profile {
  skin: string;
}
const createGameLobby: CreateLobby<Profile> = createLobby;
const game = createGameLobby({
  modes: { duel: { capacity: 2, stages: [vote({ options: ['day', 'night'] })] } },
  onMatch(match) {
    expectTypeOf(match.players[0]!.data).toEqualTypeOf<Profile | undefined>();
    expectTypeOf(match.stages?.vote?.choice).toEqualTypeOf<'day' | 'night' | undefined>();
  },
});
void game.join({ id: 'ada', data: { skin: 'red' } }, { mode: 'duel' });
// @ts-expect-error A skin is a string.
void game.join({ id: 'ada', data: { skin: 1 } }, { mode: 'duel' });
// @ts-expect-error The mode is misspelt.
void game.join(ada, { mode: 'dule' });
// @ts-expect-error That is not on the ballot.
void game.act('ada', { type: 'vote', option: 'dusk' });
export const withData: Lobby<Profile> = game;

// A plugin's commands
declare const context: PluginContext;
const cleared = await context.admit([ada], { mode: 'ranked' });
void context.run((tx) => {
  const { commands } = context;
  commands.enqueue(tx, cleared);
  // @ts-expect-error These players were not admitted.
  commands.enqueue(tx, { players: [ada] });
  // @ts-expect-error Nor were these.
  commands.startMatch(tx, { tickets: [{ players: [ada] }], teams: [['ada']] });
  commands.emit(tx, 'halfTime:reached', { matchId: 'm1' });
  // @ts-expect-error A declared event needs its whole payload.
  commands.emit(tx, 'servers:offered', { matchId: 'm1' });
});
