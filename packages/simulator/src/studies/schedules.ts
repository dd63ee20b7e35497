import { invalidOption } from '@lobby-sdk/core/internal';
import { allOf, skillWindow } from 'lobby-sdk';
import type { LobbyOptions, ModeOptions, Rule, Strategy, Ticket } from 'lobby-sdk';
import type { WindowStep } from '../config/config.js';
import { modesOf, rulesOf } from '../config/modes.js';
import type { Scenario } from '../run/scenario.js';

const STEPS = 4;

/** A schedule in three numbers: its first window, how many times wider it gets, and by when. */
export type Shape = readonly [start: number, growth: number, reachMs: number];

/** Widens by the same factor at even intervals. */
export function scheduleOf([start, growth, reachMs]: Shape): WindowStep[] {
  const everyMs = Math.max(100, Math.round(reachMs / (STEPS - 1) / 100) * 100);
  return Array.from({ length: STEPS }, (_, step) => ({
    afterMs: step * everyMs,
    window: Number((start * Math.max(1, growth) ** (step / (STEPS - 1))).toPrecision(2)),
  }));
}

const isSkillWindow = ({ name }: Rule): boolean => name === 'skillWindow';

/** Makes the function that gives the scenario's lobby another schedule, and changes nothing else. */
export function rescheduler({
  lobby,
  strategyFor,
}: Scenario): (schedule: WindowStep[]) => LobbyOptions {
  const modes = [...modesOf(lobby)];
  if (!strategyFor && !modes.some(([, { strategy }]) => rulesOf(strategy).some(isSkillWindow))) {
    const reason =
      'It has no skillWindow to tune. Add one, or give the configuration a "strategyFor" function';
    throw invalidOption('config.lobby.strategy', reason);
  }
  return (schedule) => {
    const strategyOf = ({ strategy }: ModeOptions): Strategy | undefined =>
      strategyFor?.(schedule) ?? withSchedule(strategy, schedule);
    if (!lobby.modes) return { ...lobby, strategy: strategyOf(lobby) };
    const changed = modes.map(([name, mode]) => [
      name,
      { ...lobby.modes![name!], strategy: strategyOf(mode) },
    ]);
    return { ...lobby, modes: Object.fromEntries(changed) };
  };
}

function withSchedule(
  strategy: Strategy | undefined,
  schedule: WindowStep[],
): Strategy | undefined {
  const rules = rulesOf(strategy);
  if (!rules.some(isSkillWindow)) return strategy;
  const retuned = (rule: Rule): Strategy | Rule =>
    skillWindow({
      schedule,
      maxWaitMs: rule.patienceMs,
      maxSpread: rule.maxSpread,
      settledDeviation: settledDeviationOf(rule),
    });
  return allOf(...rules.map((rule) => (isSkillWindow(rule) ? (retuned(rule) as Rule) : rule)));
}

// A rule does not show this option, but each point of deviation above it widens a window by one.
function settledDeviationOf(rule: Rule): number {
  const huge = 1e9;
  const windowAt = (deviation: number): number => {
    const ticket: Ticket = {
      id: '',
      players: [{ id: '', deviation }],
      modes: [],
      enqueuedAt: 0,
      expiresAt: 0,
    };
    return rule.window!(ticket, 0);
  };
  const widening = windowAt(huge) - windowAt(0);
  return widening > 0 ? huge - widening : Infinity;
}
