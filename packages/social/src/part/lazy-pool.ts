import { LobbyError, type Command, type PartitionPool, type Subscriber } from '@lobby-sdk/core';

/** A pool that is opened when it is first used, or once its part knows where its records are kept. */
export class LazyPool implements PartitionPool {
  private opened: PartitionPool | undefined;
  private isClosed = false;

  constructor(private readonly create: () => PartitionPool) {}

  get loaded(): number {
    return this.opened?.loaded ?? 0;
  }

  open(): PartitionPool {
    if (this.opened) return this.opened;
    if (this.isClosed) throw new LobbyError('CLOSED', 'this part was closed. Create a new one.');
    return (this.opened = this.create());
  }

  run<Result, Mapped = Result>(
    key: string,
    command: Command<Result>,
    then?: (result: Result) => Mapped | Promise<Mapped>,
  ): Promise<Mapped> {
    try {
      return this.open().run(key, command, then);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  subscribe(key: string, subscriber: Subscriber): () => void {
    return this.open().subscribe(key, subscriber);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.opened?.close();
  }
}
