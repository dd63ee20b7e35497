import { setTimeout as sleep } from 'node:timers/promises';
import type { Seat } from 'lobby-sdk';
import type { CallRecord } from 'lobby-sdk/testing';
import { Fleet, WORKER_DIED, type News, type Reply, type Request, type Worker } from './fleet.js';
import { MODES } from './options.js';

const REPEATABLE = ['OUTCOME_UNKNOWN', 'STORE_UNAVAILABLE', WORKER_DIED];
const IMPATIENCE_MS = 2000;

/** What the callers were told about one player or party. */
export interface Visit {
  readonly playerIds: string[];
  readonly mode: string;
  /** One for each copy of the `join` that resolved. */
  readonly seats: Seat[];
  /** What `leave` answered, if it was called. */
  leave?: 'left' | 'too late';
  /** Resolves once no call about it is under way, so that none can land after its match ends. */
  quiet?: Promise<void>;
}

/** The players and the game: they call any worker, repeat what fails, and keep their own record. */
export class Callers {
  readonly fleet: Fleet;
  /** Every attempt at a call, in the form that `checkGuarantees` takes. */
  readonly calls: CallRecord[] = [];
  readonly visits: Visit[] = [];
  readonly visitOf = new Map<string, Visit>();
  /** Every match that `onMatch` was run for, with its players. */
  readonly launched = new Map<string, string[]>();
  readonly finished = new Set<string>();
  /** The visits whose `join` has not been answered. */
  readonly unseated = new Set<Visit>();
  readonly problems: string[] = [];
  readonly notices: Record<string, number> = {};
  readonly acknowledged = { join: 0, leave: 0, finish: 0, act: 0 };
  /** Visits, finishes and ready checks that are under way. */
  busy = 0;
  private readonly checked = new Set<string>();

  constructor(url: string) {
    this.fleet = new Fleet(url, (news) => this.hear(news));
  }

  /** Brings one new player or party. Resolves when they have a seat and have made up their mind. */
  arrive(mode?: string, worker?: Worker): Promise<void> {
    const number = this.visits.length;
    const playerIds = number % 7 === 0 ? [`${number}a`, `${number}b`] : [`${number}`];
    mode ??= MODES[Math.max(0, (number % 5) - 2)]!;
    const visit: Visit = { playerIds, mode, seats: [] };
    this.visits.push(visit);
    for (const id of playerIds) this.visitOf.set(id, visit);
    return (visit.quiet = this.track(this.visit(visit, worker)));
  }

  async leave(visit: Visit): Promise<void> {
    const { value, code, message, wasRepeated } = await this.insist('leave', [visit.playerIds[0]]);
    if (code === 'MATCH_IN_PROGRESS') visit.leave = 'too late';
    else if (value === true || (value === false && wasRepeated)) visit.leave = 'left';
    else this.problems.push(`lost: leave of ${visit.playerIds} gave ${message ?? value}`);
  }

  private async visit(visit: Visit, worker: Worker | undefined): Promise<void> {
    const rating = 1400 + Math.random() * 200;
    const args = [visit.playerIds.map((id) => ({ id, rating })), { mode: visit.mode }];
    const copies = [this.insist('join', args, worker)];
    this.unseated.add(visit);
    // Some tap twice at once, and anyone taps again when a server is slow to answer.
    const tapAgain = (): void => void copies.push(this.insist('join', args));
    const timer = worker ? undefined : setTimeout(tapAgain, IMPATIENCE_MS);
    if (!worker && Math.random() < 0.1) tapAgain();
    await copies[0];
    clearTimeout(timer);
    const replies = await Promise.all(copies);
    const wasWithdrawn = !this.unseated.delete(visit);
    for (const { value, code, message } of replies) {
      if (!code) visit.seats.push(value as Seat);
      else if (!wasWithdrawn) this.problems.push(`join of ${visit.playerIds} failed: ${message}`);
    }
    if (!wasWithdrawn && !worker && Math.random() < 0.3) await this.leave(visit);
  }

  private hear(news: News): void {
    if (news.type === 'crashed') this.problems.push('a worker crashed');
    else if (news.type === 'notice') this.note(news.what);
    else if (news.type === 'stage') this.accept(news.matchId, news.playerIds);
    else if (!this.launched.has(news.matchId)) {
      this.launched.set(news.matchId, news.playerIds);
      // The rest stay live, for the audit to find in their rooms.
      if (Math.random() < 0.9) void this.track(this.finish(news.matchId, news.playerIds));
    } else if (`${this.launched.get(news.matchId)}` === `${news.playerIds}`) {
      this.note('onMatch run again');
    } else this.problems.push(`doubled: match ${news.matchId} was launched with two line-ups`);
  }

  private accept(matchId: string, playerIds: string[]): void {
    if (this.checked.has(matchId)) return;
    this.checked.add(matchId);
    // It is refused if somebody has left meanwhile.
    for (const id of playerIds) void this.track(this.insist('act', [id, { type: 'accept' }]));
  }

  private async finish(matchId: string, playerIds: string[]): Promise<void> {
    await Promise.all(playerIds.map((id) => this.visitOf.get(id)?.quiet));
    const { code, message } = await this.insist('finish', [matchId]);
    if (code) this.problems.push(`lost: finish of ${matchId} failed: ${message}`);
    else this.finished.add(matchId);
  }

  private async insist(method: Request['method'], args: unknown[], first?: Worker) {
    for (let wasRepeated = false; ; wasRepeated = true) {
      const reply: Reply = await (first?.isUp ? first : this.fleet.next()).call(method, args);
      if (method !== 'act') this.calls.push(recordOf(method, args[0], reply));
      if (reply.code && REPEATABLE.includes(reply.code)) {
        this.note(`repeated after ${reply.code}`);
        await sleep(50);
        continue;
      }
      if (!reply.code) this.acknowledged[method]++;
      return { ...reply, wasRepeated };
    }
  }

  private track<Result>(work: Promise<Result>): Promise<Result> {
    this.busy++;
    return work.finally(() => this.busy--);
  }

  private note(what: string): void {
    this.notices[what] = (this.notices[what] ?? 0) + 1;
  }
}

function recordOf(name: CallRecord['name'], subject: unknown, { code, value }: Reply): CallRecord {
  const outcome = !code ? 'resolved' : REPEATABLE.includes(code) ? 'unknown' : 'refused';
  if (name === 'finish') return { name, outcome, playerIds: [] };
  if (name === 'leave')
    return { name, outcome, playerIds: [`${subject}`], found: value as boolean };
  const playerIds = (subject as { id: string }[]).map(({ id }) => id);
  return { name, outcome, playerIds, ticketId: (value as Seat | undefined)?.ticketId };
}
