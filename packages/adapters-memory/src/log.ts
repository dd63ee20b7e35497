import type { Commit } from '@lobby-sdk/core';

// Readers in the same process are at most a few commits behind, so a short log is enough.
const MAX_COMMITS = 128;
const MAX_ITEMS = 20_000;

/** The latest commits of one partition, in a ring indexed by sequence number. */
export class CommitLog {
  private readonly ring: (Commit | undefined)[] = [];
  private readonly sizes: number[] = [];
  private firstSeq = 1;
  private lastSeq = 0;
  private items = 0;

  append(commit: Commit): void {
    const { seq } = commit.head;
    if (this.firstSeq > this.lastSeq) this.firstSeq = seq;
    while (this.firstSeq < seq && (seq - this.firstSeq >= MAX_COMMITS || this.items > MAX_ITEMS)) {
      const slot = this.firstSeq++ % MAX_COMMITS;
      this.items -= this.sizes[slot]!;
      this.ring[slot] = undefined;
    }
    this.ring[seq % MAX_COMMITS] = commit;
    this.lastSeq = seq;
    this.items += this.sizes[seq % MAX_COMMITS] = commit.changes.length + commit.events.length;
  }

  after(afterSeq: number): Commit[] {
    const commits: Commit[] = [];
    for (let seq = Math.max(afterSeq + 1, this.firstSeq); seq <= this.lastSeq; seq++) {
      commits.push(this.ring[seq % MAX_COMMITS]!);
    }
    return commits;
  }
}
