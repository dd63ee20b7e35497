import type { LobbyError } from '../contracts/error.js';
import type { Commit, Entry } from '../contracts/store.js';
import type { RecordReader } from '../records/transaction.js';
import type { ResyncReason } from './follower.js';

/** Hears a partition's commits, from every process and in one order. A throw harms nothing else. */
export interface Subscriber {
  /** One event of a commit. The replica holds exactly that commit's state. Never change `event`. */
  onEvent?(event: unknown, records: RecordReader): void;
  /** Follows a commit's events. */
  onCommit?(commit: Commit, records: RecordReader): void;
  /**
   * Follows `onCommit` if the commit changed your own tables, with only those changes: a lease's
   * renewal or a job's progress does not call it. If the partition was erased, `changes` may be empty.
   */
  onChange?(changes: readonly Entry[], records: RecordReader): void;
  /** The partition was loaded. With a `reason`, it was reloaded and events were missed. */
  onLoad?(reason: ResyncReason | undefined, records: RecordReader): void;
  /** The store has begun to fail. Unless the code is `STORE_UNAVAILABLE`, waiting will not help. */
  onFailure?(error: LobbyError): void;
}

type Listener<Value> = (value: Value, records: RecordReader) => void;

/**
 * One partition's subscribers. The lists are replaced instead of changed, so a listener may
 * unsubscribe while it is being called.
 */
export class Subscribers {
  count = 0;
  private onEvent: readonly Listener<unknown>[] = [];
  private onCommit: readonly Listener<Commit>[] = [];
  private onChange: readonly Listener<readonly Entry[]>[] = [];
  private onFailure: readonly Listener<LobbyError>[] = [];
  private onLoad: readonly Listener<ResyncReason | undefined>[] = [];

  constructor(
    private readonly records: RecordReader,
    private readonly onError: (cause: unknown) => void,
  ) {}

  add(subscriber: Subscriber): () => void {
    const onEvent = subscriber.onEvent?.bind(subscriber);
    const onCommit = subscriber.onCommit?.bind(subscriber);
    const onChange = subscriber.onChange?.bind(subscriber);
    const onLoad = subscriber.onLoad?.bind(subscriber);
    const onFailure = subscriber.onFailure?.bind(subscriber);
    if (onFailure) this.onFailure = [...this.onFailure, onFailure];
    if (onEvent) this.onEvent = [...this.onEvent, onEvent];
    if (onCommit) this.onCommit = [...this.onCommit, onCommit];
    if (onChange) this.onChange = [...this.onChange, onChange];
    if (onLoad) this.onLoad = [...this.onLoad, onLoad];
    this.count++;
    let subscribed = true;
    return () => {
      if (subscribed) this.count--;
      subscribed = false;
      this.onEvent = this.onEvent.filter((other) => other !== onEvent);
      this.onCommit = this.onCommit.filter((other) => other !== onCommit);
      this.onChange = this.onChange.filter((other) => other !== onChange);
      this.onFailure = this.onFailure.filter((other) => other !== onFailure);
      this.onLoad = this.onLoad.filter((other) => other !== onLoad);
    };
  }

  committed(commit: Commit): void {
    const { onEvent, onCommit, onChange } = this;
    if (onEvent.length > 0) for (const event of commit.events) this.notify(onEvent, event);
    this.notify(onCommit, commit);
    if (onChange.length === 0) return;
    const changes = commit.changes.filter(({ table }) => !table.startsWith('$'));
    if (changes.length > 0 || commit.drop) this.notify(onChange, changes);
  }

  loaded(reason: ResyncReason | undefined): void {
    this.notify(this.onLoad, reason);
  }

  failed(error: LobbyError): void {
    this.notify(this.onFailure, error);
  }

  private notify<Value>(listeners: readonly Listener<Value>[], value: Value): void {
    for (let i = 0; i < listeners.length; i++) {
      try {
        listeners[i]!(value, this.records);
      } catch (cause) {
        this.onError(cause);
      }
    }
  }
}
