import { LobbyError } from '@lobby-sdk/core';
import { isFinal, type Session } from './session.js';

/** The `idle` calls that wait for the last match to end. */
export class IdleWatch {
  private readonly waiting = new Set<(error?: LobbyError) => void>();

  constructor(private readonly session: Session) {
    const check = (): void => {
      if (this.waiting.size === 0 || session.tx.index.matches.size > 0) return;
      for (const settle of this.waiting) settle();
    };
    session.partition.subscribe({
      onCommit: check,
      onLoad: check,
      onFailure: (error) => isFinal(error) && this.rejectAll(error),
    });
  }

  wait(): Promise<void> {
    const { session } = this;
    return session.run(
      (tx) => tx.index.matches.size > 0,
      (isBusy) => (isBusy ? this.untilIdle() : undefined),
    );
  }

  close(): void {
    this.rejectAll(new LobbyError('CLOSED', 'the lobby closed while matches were still running.'));
  }

  private rejectAll(error: LobbyError): void {
    for (const settle of this.waiting) settle(error);
  }

  private untilIdle(): Promise<void> {
    const { partition } = this.session;
    const release = partition.hold();
    partition.watch();
    return new Promise((resolve, reject) => {
      const settle = (error?: LobbyError): void => {
        this.waiting.delete(settle);
        release();
        if (error) reject(error);
        else resolve();
      };
      this.waiting.add(settle);
    });
  }
}
