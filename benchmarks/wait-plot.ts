// Draws docs/wait-and-fairness.svg: the mean wait against the mean team gap, for 4v4 at 30 tickets a minute.
// Pass the trace that FAForever's point was measured on, 4v4-30-a-minute.jsonl. thin-queues.ts says how that was measured.
import { readFileSync, writeFileSync } from 'node:fs';
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import {
  allOf,
  bestMatch,
  partyRules,
  qualityWeights,
  skillWindow,
  type SearchStrategy,
} from 'lobby-sdk';
import { rounded } from './load.js';
import { play, type Arrival } from './thin-queues/play.js';

interface Point {
  setting: string;
  /** In seconds. */
  wait: number;
  gap: number;
}

const IMAGE = new URL('../docs/wait-and-fairness.svg', import.meta.url);
const FAFOREVER: Point = { setting: 'defaults', wait: 25.1, gap: 9.6 };
const TARGET_SECONDS = [8, 12, 16, 20, 25, 32, 45, 60];
const FIRST_WINDOWS = [800, 400, 200, 100, 50];
const STEP_SECONDS = [5, 15, 40];
const LONGEST_SHOWN_SECONDS = 65;

function readTrace(path: string): Arrival[] {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return lines.map((line, n) => {
    const { at, ratings } = JSON.parse(line) as { at: number; ratings: number[] };
    return { at, players: ratings.map((rating, member) => ({ id: `${n}-${member}`, rating })) };
  });
}

/** Measures what FAForever does: parties at their mean rating, and no wish to set like against like. */
async function measure(setting: string, rule: SearchStrategy, trace: Arrival[]): Promise<Point> {
  const strategy = allOf(rule, partyRules({ pull: 0 }), qualityWeights({ partyBalance: 0 }));
  const { wait, gap } = await play(strategy, { capacity: 8, teams: 2 }, trace);
  return { setting, wait, gap };
}

/** Windows that start at `first`, and widen by half of it every `stepMs`. */
function widening(first: number, stepMs: number): SearchStrategy {
  const schedule = Array.from({ length: 60 }, (_, step) => ({
    afterMs: step * stepMs,
    window: first * (1 + step / 2),
  }));
  return skillWindow({ schedule, maxWaitMs: 60 * stepMs });
}

/** The points that no other beats on both wait and gap, quickest first. */
function unbeaten(points: Point[]): Point[] {
  return points
    .filter(({ wait, gap }) => !points.some((other) => other.wait < wait && other.gap < gap))
    .sort((a, b) => a.wait - b.wait);
}

function draw(targets: Point[], schedules: Point[]): string {
  const place = { x: 'wait', y: 'gap' };
  const label = (point: Point, text: string, fill: string, dy: number): Plot.Markish =>
    Plot.text([point], { ...place, text: () => text, fill, dy, fontWeight: 600, fontSize: 14 });
  const curve = (points: Point[], name: string, color: string): Plot.Markish => [
    Plot.line(points, { ...place, stroke: color, strokeWidth: 2 }),
    Plot.dot(points, { ...place, fill: color, r: 4 }),
    label(points.at(-1)!, name, color, -20),
  ];
  const shown = schedules.filter(({ wait }) => wait <= LONGEST_SHOWN_SECONDS);
  const svg = Plot.plot({
    document: parseHTML('<html></html>').document,
    width: 720,
    height: 420,
    marginTop: 40,
    marginRight: 30,
    marginBottom: 50,
    marginLeft: 50,
    // An image cannot see the colours of the page around it, so it brings its own background.
    style: { background: 'white', color: '#1c2430', fontSize: '13px' },
    ariaLabel: 'Mean team gap against mean wait, for bestMatch, skillWindow and FAForever',
    x: { label: 'Mean wait, seconds', domain: [0, LONGEST_SHOWN_SECONDS], labelOffset: 40 },
    y: {
      label: 'Mean team gap, rating points',
      zero: true,
      nice: true,
      grid: true,
      labelOffset: 42,
    },
    marks: [
      Plot.text(['4v4 at 30 tickets a minute\nLower and further left is better'], {
        frameAnchor: 'top-right',
        dy: 10,
        fontSize: 14,
        lineHeight: 1.3,
        fontWeight: 600,
      }),
      Plot.ruleY([0]),
      // The line joins only the best schedules, so that a poor choice of them does not flatter bestMatch.
      curve(unbeaten(shown), 'skillWindow', '#b45309'),
      curve(targets, 'bestMatch', '#1d5fd1'),
      Plot.dot([FAFOREVER], { ...place, fill: 'currentColor', symbol: 'diamond', r: 6 }),
      label(FAFOREVER, 'FAForever', 'currentColor', -18),
    ],
  });
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return `${svg.outerHTML}\n`;
}

async function main(path: string | undefined): Promise<void> {
  if (!path) return console.log('Pass the path of 4v4-30-a-minute.jsonl to draw the plot.');
  const trace = readTrace(path);
  const targets: Point[] = [];
  for (const seconds of TARGET_SECONDS) {
    const rule = bestMatch({ targetWaitMs: 1000 * seconds });
    targets.push(await measure(`bestMatch, ${seconds} s`, rule, trace));
  }
  const schedules: Point[] = [];
  for (const first of FIRST_WINDOWS) {
    for (const seconds of STEP_SECONDS) {
      const setting = `skillWindow, ${first} and wider every ${seconds} s`;
      schedules.push(await measure(setting, widening(first, 1000 * seconds), trace));
    }
  }
  console.table(
    [...targets, ...schedules].map(({ setting, wait, gap }) => ({
      setting,
      wait: rounded(wait),
      gap: rounded(gap),
    })),
  );
  writeFileSync(IMAGE, draw(targets, schedules));
}

await main(process.argv[2]);
