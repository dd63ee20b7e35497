import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';

export interface Request {
  readonly id: number;
  readonly method: 'join' | 'leave' | 'finish' | 'act';
  readonly args: unknown[];
}

/** A call's value, or the code of its error. */
export interface Reply {
  readonly value?: unknown;
  readonly code?: string;
  readonly message?: string;
}

export type News =
  | { type: 'launched' | 'stage'; matchId: string; playerIds: string[] }
  | { type: 'notice'; what: string }
  | { type: 'crashed' };

export type Report = News | { type: 'ready' } | { type: 'reply'; id: number; reply: Reply };

export const WORKER_DIED = 'WORKER_DIED';

/** One game server process. */
export class Worker {
  isUp = false;
  readonly ready: Promise<unknown>;
  private readonly child: ChildProcess;
  private readonly pending = new Map<number, (reply: Reply) => void>();
  private lastId = 0;
  private wasKilled = false;

  constructor(url: string, hear: (news: News) => void) {
    this.child = fork(new URL('worker.ts', import.meta.url), [url]);
    this.ready = Promise.race([once(this.child, 'message'), once(this.child, 'close')]);
    this.child.on('message', (report: Report) => {
      if (report.type === 'ready') this.isUp = true;
      else if (report.type !== 'reply') hear(report);
      else {
        this.pending.get(report.id)!(report.reply);
        this.pending.delete(report.id);
      }
    });
    this.child.on('close', () => {
      this.isUp = false;
      if (!this.wasKilled) hear({ type: 'crashed' });
      for (const settle of this.pending.values()) settle({ code: WORKER_DIED });
    });
  }

  call(method: Request['method'], args: unknown[]): Promise<Reply> {
    const id = ++this.lastId;
    this.child.send({ id, method, args } satisfies Request, () => {});
    return new Promise((resolve) => this.pending.set(id, resolve));
  }

  setStalled(isStalled: boolean): void {
    this.isUp = !isStalled;
    this.child.kill(isStalled ? 'SIGSTOP' : 'SIGCONT');
  }

  async kill(): Promise<void> {
    this.isUp = false;
    this.wasKilled = true;
    if (this.child.kill('SIGKILL')) await once(this.child, 'close');
  }
}

/** The game servers, behind a load balancer that skips those that are down. */
export class Fleet {
  readonly workers: Worker[] = [];
  private turn = 0;

  constructor(
    private readonly url: string,
    private readonly hear: (news: News) => void,
  ) {}

  /** Starts worker number `index`, in place of the one that was killed if there was one. */
  async start(index: number): Promise<void> {
    await (this.workers[index] = new Worker(this.url, this.hear)).ready;
  }

  next(): Worker {
    const up = this.workers.filter(({ isUp }) => isUp);

    return up[this.turn++ % up.length] ?? this.workers[0]!;
  }

  async stop(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.kill()));
  }
}
