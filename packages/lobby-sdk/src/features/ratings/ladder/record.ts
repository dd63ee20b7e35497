import type { Rating } from '@lobby-sdk/core';
import { DAY_MS } from '../systems/scale.js';
import type { Component, Flag, RankedRating, SeasonEnd, Standing } from './model.js';
import { placeAt, toRank, type Display } from './rank.js';
import type { Rules } from './rules.js';
import type { Suspicion } from './suspicion.js';

/** A player's standing in one mode, as it is stored. Seasons and inactivity apply on reading. */
export interface ModeRecord {
  readonly skill: Rating;
  /** When they last played, or were imported. */
  readonly playedAt: number;
  /** An instant of the season that the record is in. */
  readonly asOf: number;
  readonly matches: number;
  readonly tally: Readonly<Record<'win' | 'draw' | 'loss', number>>;
  readonly placementsLeft: number;
  readonly display?: Display;
  readonly lastSeason?: SeasonEnd;
  readonly components: readonly (readonly [name: string, Component])[];
  readonly flags: readonly Flag['type'][];
  readonly suspicion: Suspicion;
}

const NO_MATCHES = { win: 0, draw: 0, loss: 0 };

export function newRecord(rules: Rules, skill: Rating, now: number): ModeRecord {
  return {
    skill,
    playedAt: now,
    asOf: now,
    matches: 0,
    ...seasonStart(rules, skill.rating),
    components: [],
    flags: [],
    suspicion: rules.smurfs ? { newcomer: { from: skill.rating, evidence: 0 } } : {},
  };
}

function seasonStart(
  rules: Rules,
  rating: number,
): Pick<ModeRecord, 'tally' | 'placementsLeft' | 'display'> {
  const display = rules.placementMatches === 0 ? placeAt(rules, rating) : undefined;
  return { tally: NO_MATCHES, placementsLeft: rules.placementMatches, display };
}

function seasonAt({ seasons }: Rules, time: number): number {
  if (!seasons) return 0;
  const { startsAt, everyMs = Infinity } = seasons;
  const listed = startsAt.findLastIndex((start) => start <= time) + 1;
  return listed < startsAt.length
    ? listed
    : listed + Math.floor((time - startsAt.at(-1)!) / everyMs);
}

/** The record after one soft reset for each season that has started since it was written. */
export function inSeason(rules: Rules, record: ModeRecord, now: number): ModeRecord {
  const season = seasonAt(rules, record.asOf);
  const resets = seasonAt(rules, now) - season;
  if (!rules.seasons || resets <= 0) return record;
  const { anchor, pull, deviation } = rules.seasons;
  const { skill, display } = record;
  const rating = anchor + (skill.rating - anchor) * (1 - pull) ** resets;
  return {
    ...record,
    ...seasonStart(rules, rating),
    skill: { ...skill, rating, deviation: Math.max(skill.deviation, deviation) },
    asOf: now,
    lastSeason: { season, rating: skill.rating, ...(display && { rank: toRank(rules, display) }) },
  };
}

/** The rating after the whole days for which the player has been away. */
export function aged({ system }: Rules, { skill, playedAt }: ModeRecord, now: number): Rating {
  const days = Math.floor((now - playedAt) / DAY_MS);
  return days > 0 ? system.age(skill, days * DAY_MS) : skill;
}

export function toRanked(rules: Rules, skill: Rating, display: Display | undefined): RankedRating {
  return display ? { ...skill, rank: toRank(rules, display) } : { ...skill };
}

/** What a stored record amounts to now. It shares objects with the record. */
export function toStanding(rules: Rules, stored: ModeRecord, now: number): Standing {
  const record = inSeason(rules, stored, now);
  const { matches, tally, placementsLeft, lastSeason } = record;
  return {
    ...toRanked(rules, aged(rules, record, now), record.display),
    matches,
    wins: tally.win,
    draws: tally.draw,
    losses: tally.loss,
    placementsLeft,
    season: seasonAt(rules, now),
    ...(lastSeason && { lastSeason }),
    components: Object.fromEntries(record.components),
    flags: [...record.flags],
  };
}
