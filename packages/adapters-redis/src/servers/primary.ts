import type { RedisOptions } from 'ioredis';
import { nameOf } from '../settings/endpoint.js';
import type { Settings } from '../settings/options.js';
import type { Connection } from './connection.js';
import { reasonOf, unavailable } from './errors.js';
import { Line } from './line.js';
import { surveyOf, type Survey } from './survey.js';

const SURVEY_MS = 1000;
const SUSPECT_SURVEY_MS = 250;
const WAIT_MS = 500;
/** Long enough for Sentinel to announce a promotion, short enough for a call to outlast it. */
const DEPOSED_MS = 2500;

export interface PrimaryEvents {
  /** A connection for commands failed. */
  lost(): void;
  /** A connection for notifications opened, or closed. */
  listening(connection: Connection): void;
  deafened(connection: Connection): void;
}

/** A server that takes writes, with one connection for commands and one for notifications. */
export class Primary {
  readonly address: string;
  readonly commands: Line;
  readonly notifications: Line;
  survey: Survey | undefined;
  private surveyedAt = -Infinity;
  private surveying: Promise<void> | undefined;
  private suspectUntil = -Infinity;
  private wait: { connection: Connection; order: number; reply: Promise<unknown> } | undefined;

  constructor(
    readonly target: RedisOptions,
    private readonly settings: Settings,
    events: PrimaryEvents,
  ) {
    const { options: shared, credentials } = settings.endpoint;
    const options = async (): Promise<RedisOptions> => ({
      ...shared,
      ...target,
      ...(await credentials?.()),
    });
    this.address = nameOf(target);
    this.notifications = new Line({ options, prepare: events.listening, lost: events.deafened });
    this.commands = new Line({
      options,
      prepare: (connection) => this.inspect(connection),
      lost: () => {
        // An idle socket would not notice that its server has gone or been replaced.
        this.notifications.hangUp();
        events.lost();
      },
    });
  }

  /** Throws unless the server is fit for a command, and keeps that knowledge fresh. */
  check(connection: Connection, isWrite: boolean): void {
    const now = performance.now();
    const isSuspect = now < this.suspectUntil;
    if (now - this.surveyedAt > (isSuspect ? SUSPECT_SURVEY_MS : SURVEY_MS))
      this.resurvey(connection);
    if (this.survey?.refusal) throw this.survey.refusal;
    if (isWrite && isSuspect) throw this.mayBeDeposed();
  }

  get replicasNeeded(): number {
    return this.settings.minReplicas ?? Math.min(1, this.survey?.replicas ?? 0);
  }

  /** Whether a write that was just answered needs {@link Primary.replicated}. */
  get mayHaveReplicas(): boolean {
    return this.replicasNeeded > 0 || !!this.surveying || this.suspectUntil > this.surveyedAt;
  }

  /** Resolves once enough replicas have all that the connection's command number `order` wrote. */
  async replicated(connection: Connection, order: number): Promise<void> {
    if (this.surveying) await this.surveying;
    if (performance.now() < this.suspectUntil) throw this.mayBeDeposed();
    const needed = this.replicasNeeded;
    if (needed === 0) return;
    // WAIT blocks its connection, so all writes sent before one share it.
    if (this.wait?.connection !== connection || this.wait.order < order) {
      const reply = connection.send('wait', [needed, WAIT_MS]);
      this.wait = { connection, order: connection.sent, reply };
    }
    const answer = await this.wait.reply.catch(reasonOf);
    if (typeof answer === 'number' && answer >= needed) return;
    this.surveyedAt = -Infinity;
    const why = typeof answer === 'number' ? `${answer} of ${needed} confirmed it` : answer;
    throw unavailable(this.address, `could not copy a commit to its replicas: ${why}`);
  }

  close(): void {
    this.commands.close();
    this.notifications.close();
  }

  // Sent ahead of a command and not awaited, so it costs no round trip.
  private resurvey(connection: Connection): void {
    this.surveyedAt = performance.now();
    this.surveying = this.inspect(connection)
      .then(() => {
        // A new connection asks Sentinel or DNS who the primary is now.
        if (performance.now() < this.suspectUntil) throw this.mayBeDeposed();
      })
      .catch((error: Error) => connection.close(error))
      .finally(() => (this.surveying = undefined));
  }

  private async inspect(connection: Connection): Promise<void> {
    const survey = surveyOf((await connection.send('info', [])) as string, this.address);
    const before = this.survey;
    this.survey = survey;
    this.surveyedAt = performance.now();
    // A primary that has just lost its last replica may have been replaced by it, without knowing.
    if (survey.replicas > 0 || survey.runId !== before?.runId) this.suspectUntil = -Infinity;
    else if (before?.replicas && this.settings.minReplicas !== 0 && !survey.isReplica) {
      this.suspectUntil = this.surveyedAt + DEPOSED_MS;
    }
    // In a Cluster, a replica redirects instead.
    if (survey.isReplica && !survey.isCluster) {
      throw unavailable(this.address, 'is a replica, and the store needs the primary');
    }
  }

  private mayBeDeposed(): Error {
    return unavailable(this.address, 'has just lost its replicas, and may have been replaced');
  }
}
