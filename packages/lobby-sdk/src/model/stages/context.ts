import { createHash } from 'node:crypto';
import type { Match } from '@lobby-sdk/core';
import { freezeJson } from '@lobby-sdk/core/internal';
import type { MatchRecord } from '../matches/match-record.js';
import { teamIdsOf, toMatch, type MatchedRoom } from '../matches/match.js';
import type { StageContext } from './stage.js';

/** Each match's team ids are cached, so that the cost of an action does not grow with the room. */
const teamIds = new WeakMap<MatchRecord, StageContext['teams']>();

/** Copies nothing until a stage asks for it. */
export class LazyStageContext implements StageContext {
  readonly #room: MatchedRoom;
  readonly #stage: string;
  #match: Match | undefined;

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
    const { match } = this.#room;
    if (!teamIds.has(match)) teamIds.set(match, freezeJson(teamIdsOf(this.#room)));
    return teamIds.get(match)!;
  }

  readonly draw = (count: number, label = ''): number => {
    const source = JSON.stringify([this.#room.match.seed, this.#stage, label]);
    return createHash('sha256').update(source).digest().readUIntBE(0, 6) % count;
  };
}
