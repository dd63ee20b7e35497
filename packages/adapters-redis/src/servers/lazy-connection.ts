import { Connection } from './connection.js';
import type { RedisOptions } from 'ioredis';

const RECONNECT_MS = 100;

export interface LazyConnectionHooks {
  options(): Promise<RedisOptions>;
  /** Readies a new connection, or rejects it. */
  prepare(connection: Connection): Promise<void> | void;
  lost(connection: Connection): void;
}

/** A connection that is opened when needed, and replaced when needed again after it closed. */
export class LazyConnection {
  /** The connection, while it is ready. */
  ready: Connection | undefined;
  private latest: Connection | undefined;
  private connecting: Promise<Connection> | undefined;
  private retryAt = Infinity;
  private isClosed = false;

  constructor(private readonly hooks: LazyConnectionHooks) {}

  /**
   * Connects, or joins the attempt under way. A failure is reused for `RECONNECT_MS`, so that many
   * partitions retrying at once do not each open a socket.
   */
  connect(): Promise<Connection> {
    if (this.connecting && performance.now() < this.retryAt) return this.connecting;
    this.retryAt = Infinity;
    return (this.connecting = this.open());
  }

  /** Ends the current connection; the next caller gets a new one. */
  disconnect(reason?: Error): void {
    this.latest?.close(reason);
  }

  close(): void {
    this.isClosed = true;
    this.disconnect();
  }

  private async open(): Promise<Connection> {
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
      this.disconnect();
      this.retryAt = performance.now() + RECONNECT_MS;
      throw error;
    }
  }

  private closed(connection: Connection): void {
    if (this.ready === connection) this.ready = this.connecting = undefined;
    this.hooks.lost(connection);
  }
}
