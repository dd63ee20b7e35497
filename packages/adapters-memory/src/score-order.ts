const MAX_CHUNK = 512;

/** A record that has a place in an order. */
export interface Scored {
  readonly key: string;
  readonly score: number;
}

const precedes = (a: Scored, b: Scored): boolean =>
  a.score < b.score || (a.score === b.score && a.key < b.key);

/** How many of a sorted list's first items pass a test. */
function countWhile<Each>(list: readonly Each[], test: (each: Each) => boolean): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(list[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Records by score and key. They lie in short sorted lists, since a B-tree cannot give a position. */
export class ScoreOrder<Each extends Scored> {
  size = 0;
  private readonly chunks: Each[][] = [];

  get highest(): number | undefined {
    return this.chunks.at(-1)?.at(-1)!.score;
  }

  add(item: Each): void {
    const { chunks } = this;
    if (this.size++ === 0) return void chunks.push([item]);
    const [at, place] = this.locate((other) => precedes(other, item));
    const chunk = chunks[at]!;
    chunk.splice(place, 0, item);
    if (chunk.length > MAX_CHUNK) chunks.splice(at + 1, 0, chunk.splice(MAX_CHUNK / 2));
  }

  delete(item: Each): void {
    const [at, place] = this.locate((other) => precedes(other, item));
    this.size--;
    if (this.chunks[at]!.length === 1) this.chunks.splice(at, 1);
    else this.chunks[at]!.splice(place, 1);
  }

  positionOf(item: Each): number {
    return this.countFirst((other) => precedes(other, item));
  }

  /** The positions from which, and up to which, scores lie between two bounds. */
  span(min = -Infinity, max = Infinity): [start: number, end: number] {
    const start = min === -Infinity ? 0 : this.countFirst(({ score }) => score < min);
    const end = max === Infinity ? this.size : this.countFirst(({ score }) => score <= max);
    return [start, Math.max(start, end)];
  }

  slice(start: number, end: number): Each[] {
    const found: Each[] = [];
    for (let at = 0, passed = 0; passed < end; passed += this.chunks[at++]!.length) {
      const chunk = this.chunks[at]!;
      if (passed + chunk.length > start)
        found.push(...chunk.slice(Math.max(0, start - passed), end - passed));
    }
    return found;
  }

  private countFirst(test: (item: Each) => boolean): number {
    if (this.size === 0) return 0;
    const [at, place] = this.locate(test);
    let count = place;
    for (let earlier = 0; earlier < at; earlier++) count += this.chunks[earlier]!.length;
    return count;
  }

  /** Where the first item that fails a test lies, or else the end. */
  private locate(test: (item: Each) => boolean): [chunk: number, place: number] {
    const { chunks } = this;
    const at = Math.min(
      countWhile(chunks, (chunk) => test(chunk.at(-1)!)),
      chunks.length - 1,
    );
    return [at, countWhile(chunks[at]!, test)];
  }
}
