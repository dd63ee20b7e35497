import { allOf, skillWindow } from 'lobby-sdk';
import type { LobbyOptions, Rule, Strategy, Ticket } from 'lobby-sdk';
import type { WindowStep } from '../config/config.js';
import { isSkillWindow, modesOf, rulesOf, withStrategies } from '../config/modes.js';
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

/** Whether the scenario has a schedule to tune. */
export function hasSchedule({ lobby, strategyFor }: Scenario): boolean {
  const rules = [...modesOf(lobby).values()].flatMap(({ strategy }) => rulesOf(strategy));
  return strategyFor !== undefined || rules.some(isSkillWindow);
}

/** The scenario's lobby with another schedule, and nothing else changed. */
export function rescheduled(
  { lobby, strategyFor }: Scenario,
  schedule: WindowStep[],
): LobbyOptions {
  return withStrategies(
    lobby,
    ({ strategy }) => strategyFor?.(schedule) ?? withSchedule(strategy, schedule),
  );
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
      maxTeamGap: rule.maxTeamGap,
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
