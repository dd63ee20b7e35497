// Checked by `tsc`, and never run.
import { expectTypeOf } from 'vitest';
import { createLobby, type Lobby, type LobbyOptions, type Match } from '../../index.js';
import { draft, readyCheck, veto, vote } from './index.js';

const ranked = createLobby({
  capacity: 2,
  stages: [
    readyCheck(),
    veto({ name: 'map', options: ['dust', 'nuke'] }),
    draft({ options: ['axe', 'bow'] }),
  ],
  onMatch(match) {
    expectTypeOf(match.stages.map.choice).toEqualTypeOf<'dust' | 'nuke'>();
    expectTypeOf(match.stages.draft.picks).toEqualTypeOf<Record<string, 'axe' | 'bow'>>();
    expectTypeOf(match).toExtend<Match>();
  },
});
void ranked.act('ada', { type: 'accept' });
void ranked.act('ada', { type: 'lock', option: 'axe' });
// @ts-expect-error A map is no hero.
void ranked.act('ada', { type: 'lock', option: 'dust' });
// @ts-expect-error This lobby has no vote.
void ranked.act('ada', { type: 'vote', option: 'dust' });
export const anyLobby: Lobby = ranked;

const several = createLobby({
  capacity: 2,
  modes: {
    duel: { stages: [readyCheck()] },
    brawl: { stages: [vote({ options: ['day', 'night'] })] },
    casual: {},
  },
  onMatch: (match) =>
    expectTypeOf(match.stages?.vote?.choice).toEqualTypeOf<'day' | 'night' | undefined>(),
});
void several.act('ada', { type: 'accept' });
void several.act('ada', { type: 'vote', option: 'day' });
// @ts-expect-error No mode has a draft.
void several.act('ada', { type: 'lock' });

const withData = createLobby<{ skin: string }>({
  capacity: 2,
  stages: [readyCheck()],
  modes: { duel: { stages: [vote({ options: ['day'] })] } },
  onMatch: (match) =>
    expectTypeOf(match.players[0]!.data).toEqualTypeOf<{ skin: string } | undefined>(),
});
void withData.act('ada', { type: 'vote', option: 'day' });

const options: LobbyOptions = { capacity: 2, stages: [readyCheck()] };
void createLobby(options).act('ada', { type: 'anything' });
export const plain: Lobby = createLobby({ modes: { duel: { capacity: 2 } } });
