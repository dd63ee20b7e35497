import { DueHeap, type Queued } from './due-heap.js';

/** The line is closed up when it has this many more gaps than items. */
const SLACK = 64;

/** Turns an index in the line into an item's `position`, and back. */
const flip = (at: number): number => -2 - at;

/**
 * Items by time. Deadlines mostly arrive in order, and those join the end of a line, where adding and
 * removing take constant time. The rest go into a heap.
 */
export class DueQueue<Item extends Queued> {
  private readonly heap = new DueHeap<Item>();
  /** A removed item leaves a gap, except at either end. */
  private line: (Item | undefined)[] = [];
  private times: number[] = [];
  private start = 0;
  private end = 0;
  private size = 0;

  get first(): Item | undefined {
    const isInLine = this.size > 0 && this.times[this.start]! <= this.heap.firstTime;
    return isInLine ? this.line[this.start] : this.heap.first;
  }

  get firstTime(): number {
    return Math.min(this.size > 0 ? this.times[this.start]! : Infinity, this.heap.firstTime);
  }

  set(item: Item, time: number): void {
    const { position } = item;
    if (position < -1 && this.times[flip(position)] === time) return;
    if (position >= 0 && this.heap.timeOf(item) === time) return;
    this.remove(item);
    if (this.size > 0 && time < this.times[this.end - 1]!) this.heap.add(item, time);
    else this.append(item, time);
  }

  remove(item: Item): void {
    if (item.position >= -1) return this.heap.remove(item);
    const { line } = this;
    line[flip(item.position)] = undefined;
    item.position = -1;
    if (--this.size === 0) this.start = this.end = 0;
    else {
      while (line[this.start] === undefined) this.start++;
      while (line[this.end - 1] === undefined) this.end--;
    }
    if (line.length > 2 * this.size + SLACK) this.closeUp();
  }

  private append(item: Item, time: number): void {
    item.position = flip(this.end);
    this.line[this.end] = item;
    this.times[this.end++] = time;
    this.size++;
  }

  private closeUp(): void {
    const { line, times, start, end } = this;
    this.line = [];
    this.times = [];
    this.start = this.end = this.size = 0;
    for (let at = start; at < end; at++) if (line[at]) this.append(line[at]!, times[at]!);
  }
}
