import { randomInt } from 'node:crypto';

const WORD = 36 ** 6;

/** Like `Math.random`, but its past values do not give its future away. */
export const secureRandom = (): number => randomInt(2 ** 32) / 2 ** 32;

/**
 * Makes ids from a random prefix and a count. The prefix also names a commit that this process won,
 * so two processes differ even when they were given the same seed and clock.
 */
export class IdSource {
  private prefix: string | undefined;
  private won = false;
  private count = 0;

  constructor(private readonly random: () => number) {}

  next(seq: number, now: number): string {
    this.prefix ??= [this.word(now), this.word(now / WORD), seq.toString(36), '-'].join('');
    // Joining makes one flat string; adding would keep a pair of them, and flatten it later.
    return [this.prefix, ++this.count].join('');
  }

  /** Told whether each batch was committed. */
  settle(committed: boolean): void {
    if (this.won) return;
    if (committed) this.won = this.prefix !== undefined;
    else this.prefix = undefined;
  }

  /** The commit that the prefix names may have been rewound. */
  reset(): void {
    this.won = false;
    this.prefix = undefined;
  }

  /** Six random characters. The time is mixed in, for runs that are given the same seed. */
  private word(time: number): string {
    return Math.floor(Math.abs(this.random() * WORD + time) % WORD)
      .toString(36)
      .padStart(6, '0');
  }
}
