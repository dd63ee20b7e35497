import { createHash } from 'node:crypto';
import type { Match } from '@lobby-sdk/core';
import { freezeJson } from '@lobby-sdk/core/internal';
import { teamIdsOf, toMatch, type MatchedRoom } from '../matches/match.js';
import type { StageContext } from './stage.js';

/** Copies nothing until a stage asks for it. */
export class LazyStageContext implements StageContext {
  readonly #room: MatchedRoom;
  readonly #stage: string;
  #match: Match | undefined;
  #teams: StageContext['teams'] | undefined;

  constructor(
    room: MatchedRoom,
    stage: string,
    readonly now: number,
  ) {
    this.#room = room;
    this.#stage = stage;
  }

  get match(): Match {
    return (this.#match ??= toMatch(this.#room));
  }

  get teams(): StageContext['teams'] {
    return (this.#teams ??= freezeJson(teamIdsOf(this.#room)));
  }

  readonly draw = (count: number, label = ''): number => {
    const source = JSON.stringify([this.#room.match.seed, this.#stage, label]);
    return createHash('sha256').update(source).digest().readUIntBE(0, 6) % count;
  };
}
