import { Connection } from './connection.js';
import type { RedisOptions } from 'ioredis';

const REDIAL_MS = 100;

export interface LineHooks {
  options(): Promise<RedisOptions>;
  /** Readies a new connection, or rejects it. */
  prepare(connection: Connection): Promise<void> | void;
  lost(connection: Connection): void;
}

/** A connection that is opened when needed, and replaced when needed again after it closed. */
export class Line {
  /** The connection, while it is ready. */
  ready: Connection | undefined;
  private latest: Connection | undefined;
  private dialing: Promise<Connection> | undefined;
  private redialAt = Infinity;
  private isClosed = false;

  constructor(private readonly hooks: LineHooks) {}

  /** Callers share an attempt, and for a moment its failure, however many partitions retry. */
  connect(): Promise<Connection> {
    if (this.dialing && performance.now() < this.redialAt) return this.dialing;
    this.redialAt = Infinity;
    return (this.dialing = this.dial());
  }

  /** Ends the current connection; the next caller gets a new one. */
  hangUp(reason?: Error): void {
    this.latest?.close(reason);
  }

  close(): void {
    this.isClosed = true;
    this.hangUp();
  }

  private async dial(): Promise<Connection> {
    try {
      const options = await this.hooks.options();
      if (this.isClosed) throw new Error('the store was closed');
      const connection = new Connection(options, () => this.closed(connection));
      this.latest = connection;
      await connection.open();
      await this.hooks.prepare(connection);
      if (connection.isClosed) throw new Error('the connection was closed');
      return (this.ready = connection);
    } catch (error) {
      this.hangUp();
      this.redialAt = performance.now() + REDIAL_MS;
      throw error;
    }
  }

  private closed(connection: Connection): void {
    if (this.ready === connection) this.ready = this.dialing = undefined;
    this.hooks.lost(connection);
  }
}
