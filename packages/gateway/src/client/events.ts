const MAX_UNHEARD = 1000;

export type Listener = (data: never) => unknown;

/** A client's listeners, and what it keeps for those that come late. */
export class Events {
  /** The last data of each event. */
  readonly latest = new Map<string, unknown>();
  private readonly listeners = new Map<string, Set<Listener>>();
  private readonly unheardChat: unknown[] = [];

  on(event: string, listener: Listener): () => void {
    const own: Listener = (data) => listener(data);
    const listeners = this.listeners.get(event) ?? new Set();
    this.listeners.set(event, listeners.add(own));
    if (event === 'chat')
      for (const message of this.unheardChat.splice(0)) this.tell(event, message);
    return () => void listeners.delete(own);
  }

  emit(event: string, data: unknown): void {
    this.latest.set(event, data);
    if (event !== 'chat' || this.listeners.has(event)) this.tell(event, data);
    else if (this.unheardChat.push(data) > MAX_UNHEARD) this.unheardChat.shift();
  }

  private tell(event: string, data: unknown): void {
    for (const listener of [...(this.listeners.get(event) ?? [])]) {
      (async () => listener(data as never))().catch(console.error);
    }
  }
}
