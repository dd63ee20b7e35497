const NOBODY: readonly string[] = [];

/** Whom a player does not hear: chat's own mutes and blocks, and the friend list's blocks. */
export class MuteList {
  /** Absent for most players, which spares each delivery a lookup. */
  hidden: ReadonlySet<string> | undefined;
  knowsBlocked = false;
  isLoaded = false;
  /** Ends the watch of the friend list. */
  unwatch: (() => void) | undefined;
  private own = NOBODY;
  private blocked = NOBODY;

  setOwn(ids: readonly string[]): void {
    this.own = ids;
    this.merge();
  }

  setBlocked(ids: readonly string[]): void {
    this.blocked = ids;
    this.knowsBlocked = true;
    this.merge();
  }

  private merge(): void {
    const ids = [...this.own, ...this.blocked];
    this.hidden = ids.length > 0 ? new Set(ids) : undefined;
  }
}
