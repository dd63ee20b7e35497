import { parseOptions } from '@lobby-sdk/core/internal';
import { cross, deviation, least, max } from 'd3-array';
import { z } from 'zod';
import type { RunOptions, SimulationConfig, WindowStep } from '../config/config.js';
import { runOptionsSchema } from '../config/schema.js';
import type { SimulationResult } from '../run/result.js';
import { prepare } from '../run/scenario.js';
import { partOf, play } from '../run/simulate.js';
import { shareOf } from '../run/summary.js';
import { rescheduler, scheduleOf, type Shape } from './schedules.js';

/**
 * A schedule can shorten the measured waits by making more players give up. So one meets the goal
 * only if the share of players that it matches is within this much of the best trial's.
 */
const MATCHED_SLACK = 0.02;
const GOAL =
  /^(mean|max|p50|p90|p95|p99) ?(?:wait)? ?(?:under|below|<=?) ?(\d+(?:\.\d+)?) ?(ms|s|min)(?:ec|econds?|utes?)?$/;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, min: 60_000 };

/** The goal that {@link tune} aims for, and how long it searches. */
export interface TuneOptions extends RunOptions {
  /**
   * A limit on the `mean`, `p50`, `p90`, `p95`, `p99` or `max` wait, in `ms`, `s` or `min`.
   * @defaultValue `'p95 wait under 60 s'`
   */
  goal?: string;
  /**
   * The most schedules to try, each in one whole run.
   * @defaultValue 20
   */
  trials?: number;
}

/** How one schedule did. */
export interface Trial {
  /** For `skillWindow({ schedule })`. Absent for the configuration as it was given. */
  schedule?: WindowStep[];
  /** The wait that the goal is about. */
  waitMs: number;
  /** The mean spread of ratings in a match. Lower is fairer. */
  spread: number;
  /** The mean gap between teams by true skill. */
  skillGap: number;
  /** The share of players who got a match. */
  matchedShare: number;
  /** Whether its wait is within the goal, and it matches within two points of the most of any trial. */
  meetsGoal: boolean;
  /** Whether no other trial is both quicker and fairer. Of equal trials, only the first is. */
  isEfficient: boolean;
}

/** The trade between wait and fairness across the schedules tried, and the best of them. */
export interface Tuning {
  /** The goal as it was understood. */
  goal: { statistic: keyof SimulationResult['waitMs']; underMs: number };
  /** The fairest trial that meets the goal, or `null` if none does. */
  best: Trial | null;
  /** Every trial, quickest first. */
  trials: Trial[];
}

const schema = runOptionsSchema.extend({
  goal: z
    .string()
    .trim()
    .toLowerCase()
    .regex(GOAL, 'Write it like "p95 wait under 60 s"')
    .default('p95 wait under 60 s'),
  trials: z.int().min(1).max(1000).default(20),
});

/**
 * Searches skill-window schedules for the fairest that meets a goal for waits. It tries a coarse
 * grid, then steps around the best so far, all on the same arrivals.
 */
export async function tune<Data = unknown>(
  config: SimulationConfig<Data> = {},
  options: TuneOptions = {},
): Promise<Tuning> {
  const settings = parseOptions(schema, options, 'options');
  const [, statistic, amount, unit] = GOAL.exec(settings.goal)!;
  const goal = { statistic, underMs: Number(amount) * UNIT_MS[unit!]! } as Tuning['goal'];
  const scenario = (await prepare([config], settings))[0]!;
  const lobbyWith = rescheduler(scenario);
  const trials: Trial[] = [];
  const shapes = new Map<Trial, Shape>();

  async function attempt(shape?: Shape): Promise<void> {
    const schedule = shape && scheduleOf(shape);
    const isKnown = trials.some(
      (trial) => JSON.stringify(trial.schedule) === JSON.stringify(schedule),
    );
    if (isKnown || trials.length > settings.trials) return;
    const part = partOf(settings, trials.length, settings.trials + 1);
    const { waitMs, quality, matched, players } = await (schedule
      ? play({ ...scenario, lobby: lobbyWith(schedule) }, { ...part, onNote: undefined })
      : play(scenario, part));
    const trial = {
      ...(schedule && { schedule }),
      waitMs: waitMs[goal.statistic],
      spread: quality.spread.mean,
      skillGap: quality.skillGap.mean,
      matchedShare: shareOf(matched, players),
      meetsGoal: false,
      isEfficient: false,
    };
    trials.push(trial);
    if (shape) shapes.set(trial, shape);
    judge(trials, goal.underMs);
  }

  // Windows are in the players' own scale, whatever that is.
  const scale = deviation(scenario.arrivals, ({ people }) => people[0]!.skill) || 300;
  await attempt();
  for (const [growth, start] of cross([5, 15, 2], [0.4, 1.2, 0.13]))
    await attempt([start * scale, growth, 0.75 * goal.underMs]);
  for (let factor = 1.6; factor > 1.02;) {
    const centre = mostPromising([...shapes.keys()]);
    for (const [axis, change] of cross([0, 1, 2], [1 / factor, factor])) {
      const shape = shapes.get(mostPromising([...shapes.keys()]))!;
      await attempt(shape.with(axis, shape[axis]! * change) as unknown as Shape);
    }
    if (mostPromising([...shapes.keys()]) === centre) factor = Math.sqrt(factor);
  }

  settings.onProgress?.(1);
  const best = mostPromising(trials);
  return {
    goal,
    best: best.meetsGoal ? best : null,
    trials: trials.sort((a, b) => a.waitMs - b.waitMs),
  };
}

function judge(trials: readonly Trial[], underMs: number): void {
  const enough = max(trials, ({ matchedShare }) => matchedShare)! - MATCHED_SLACK;
  const played = trials.filter(({ matchedShare }) => matchedShare > 0);
  for (const [place, trial] of played.entries()) {
    trial.meetsGoal = trial.waitMs <= underMs && trial.matchedShare >= enough;
    trial.isEfficient = !played.some(
      ({ waitMs, spread }, other) =>
        waitMs <= trial.waitMs &&
        spread <= trial.spread &&
        (waitMs < trial.waitMs || spread < trial.spread || other < place),
    );
  }
}

function mostPromising(trials: readonly Trial[]): Trial {
  return (
    least(
      trials.filter(({ meetsGoal }) => meetsGoal),
      ({ spread }) => spread,
    ) ?? least(trials, ({ waitMs, matchedShare }) => (matchedShare > 0 ? waitMs : Infinity))!
  );
}
