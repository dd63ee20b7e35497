import type { Duplex } from 'node:stream';
import { systemClock } from '@lobby-sdk/core';
import type { WebSocket } from 'ws';
import type { Settings } from '../gateway/options.js';
import { CLOSE_CODES, type CloseReason } from '../protocol/frames.js';

const GOODBYE_MS = 1000;

export interface PeerListener {
  onText(text: string, isWithinRate: boolean): void;
  /** Called once, as soon as the socket is of no more use. */
  onEnd(): void;
}

/** One socket, kept within its limits. It knows nothing of what the messages mean. */
export class Peer {
  isOpen = true;
  private allowance: number;
  private countedAt: number;
  private wasHeard = true;
  private isCorked = false;
  private cancelTimer: () => void;

  constructor(
    private readonly settings: Settings,
    private readonly socket: WebSocket,
    private readonly stream: Duplex,
    private readonly listener: PeerListener,
  ) {
    const { clock, limits } = settings;
    this.allowance = limits.requestBurst;
    this.countedAt = clock.now();
    this.cancelTimer = clock.schedule(limits.authTimeoutMs, () => this.close('AUTH_TIMEOUT'));
    socket.on('message', (data: Buffer, isBinary) => {
      const isWithinRate = this.count();
      if (isBinary) this.close('BAD_FRAME');
      else if (this.isOpen) listener.onText(data.toString(), isWithinRate);
    });
    socket.on('ping', (data) => this.count() && this.keepsUp() && socket.pong(data));
    socket.on('pong', () => this.count());
    // ws has already sent the fitting close code, such as 1009 for a frame that is too large.
    socket.on('error', () => this.hangUp());
    socket.on('close', () => this.end());
  }

  /** Swaps the deadline for authenticating for the heartbeat. */
  admit(): void {
    this.cancelTimer();
    if (!this.isOpen) return;
    this.cancelTimer = this.settings.clock.schedule(this.settings.heartbeatMs, () => {
      if (!this.wasHeard) return this.drop();
      this.wasHeard = false;
      this.socket.ping();
      this.admit();
    });
  }

  send(text: string): void {
    if (!this.keepsUp()) return;
    // A reply and the pushes that go with it leave in one write.
    if (!this.isCorked) {
      this.isCorked = true;
      this.stream.cork();
      process.nextTick(() => {
        this.isCorked = false;
        this.stream.uncork();
      });
    }
    this.socket.send(text);
  }

  close(reason: CloseReason): void {
    if (!this.isOpen) return;
    this.socket.close(CLOSE_CODES[reason], reason);
    this.hangUp();
  }

  /** Resolves once the socket is fully closed. */
  gone(): Promise<void> {
    if (this.socket.readyState === this.socket.CLOSED) return Promise.resolve();
    return new Promise((resolve) => this.socket.once('close', () => resolve()));
  }

  // A token bucket that can go into debt: a client that ignores refusals is cut off.
  private count(): boolean {
    const { requestsPerSecond, requestBurst } = this.settings.limits;
    const now = this.settings.clock.now();
    const earned = ((now - this.countedAt) * requestsPerSecond) / 1000;
    this.allowance = Math.min(requestBurst, this.allowance + earned) - 1;
    this.countedAt = now;
    this.wasHeard = true;
    if (this.allowance < -requestBurst) this.close('RATE_LIMITED');
    return this.allowance >= 0;
  }

  private keepsUp(): boolean {
    if (this.socket.bufferedAmount > this.settings.limits.maxBufferedBytes) this.drop();
    return this.isOpen;
  }

  private hangUp(): void {
    this.socket.once(
      'close',
      systemClock.schedule(GOODBYE_MS, () => this.socket.terminate()),
    );
    this.end();
  }

  private drop(): void {
    this.socket.terminate();
    this.end();
  }

  private end(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.cancelTimer();
    this.listener.onEnd();
  }
}
