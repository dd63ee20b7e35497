import { LobbyError } from '@lobby-sdk/core';
import { isFatal, type LobbyRuntime } from './runtime.js';

/** The `idle` calls that wait for the last match to end. */
export class IdleWatch {
  private readonly waiting = new Set<(error?: LobbyError) => void>();

  constructor(private readonly runtime: LobbyRuntime) {
    const check = (): void => {
      if (this.waiting.size === 0 || runtime.lobby.indexes.matches.size > 0) return;
      for (const answer of this.waiting) answer();
    };
    runtime.partition.subscribe({
      onCommit: check,
      onLoad: check,
      onFailure: (error) => isFatal(error) && this.rejectAll(error),
    });
  }

  wait(): Promise<void> {
    const { runtime } = this;
    return runtime.run(
      (tx) => tx.indexes.matches.size > 0,
      (isBusy) => (isBusy ? this.untilIdle() : undefined),
    );
  }

  close(): void {
    this.rejectAll(new LobbyError('CLOSED', 'the lobby closed while matches were still running.'));
  }

  private rejectAll(error: LobbyError): void {
    for (const answer of this.waiting) answer(error);
  }

  private untilIdle(): Promise<void> {
    const { partition } = this.runtime;
    const release = partition.hold();
    partition.watch();
    return new Promise((resolve, reject) => {
      const answer = (error?: LobbyError): void => {
        this.waiting.delete(answer);
        release();
        if (error) reject(error);
        else resolve();
      };
      this.waiting.add(answer);
    });
  }
}
