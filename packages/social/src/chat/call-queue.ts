/** Keeps each player's calls in the order made, although some of them first wait for a reading. */
export class CallQueue {
  private readonly tails = new Map<string, Promise<void>>();

  isFree(playerId: string): boolean {
    return this.tails.size === 0 || !this.tails.has(playerId);
  }

  take<Result>(playerId: string, step: () => Promise<Result>): Promise<Result> {
    const result = this.tails.get(playerId)?.then(step) ?? step();
    const done = (): void => {
      if (this.tails.get(playerId) === tail) this.tails.delete(playerId);
    };
    const tail = result.then(done, done);
    this.tails.set(playerId, tail);
    return result;
  }

  drained(): Promise<unknown> {
    return Promise.all(this.tails.values());
  }
}
