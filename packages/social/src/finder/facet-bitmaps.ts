const PAGE_SIZE = 1024;
const WORDS = PAGE_SIZE / 32;
const NO_WORDS = new Int32Array(WORDS);
const ALL_WORDS = new Int32Array(WORDS).fill(-1);

/** Met by whatever has one of its facets. */
export type Clause = readonly [string] | readonly [string, string];

/** One bit for each number, in pages that exist only while a bit in them is set. */
type Bitmap = Map<number, Int32Array>;

/** Which numbers have which facets. It intersects 32 at a time, so even a rare mix is quick. */
export class FacetBitmaps {
  private readonly bitmaps = new Map<string, Bitmap>();
  /** How many bitmaps have each page. */
  private readonly uses = new Map<number, number>();
  private descending: number[] | undefined;
  private readonly words = new Int32Array(WORDS);

  /** Gives a number these facets or, if it has them, takes them away. */
  flip(facets: Iterable<string>, number: number): void {
    const page = Math.floor(number / PAGE_SIZE);
    for (const facet of facets) {
      const bitmap: Bitmap = this.bitmaps.get(facet) ?? new Map();
      let words = bitmap.get(page);
      if (!words) {
        this.bitmaps.set(facet, bitmap.set(page, (words = new Int32Array(WORDS))));
        this.count(page, 1);
      }
      const word = (words[(number % PAGE_SIZE) >> 5]! ^= 1 << (number % 32));
      if (word !== 0 || words.some(Boolean)) continue;
      bitmap.delete(page);
      this.count(page, -1);
      if (bitmap.size === 0) this.bitmaps.delete(facet);
    }
  }

  /** Visits the numbers under `below` that meet every clause, highest first, while told to go on. */
  each(clauses: readonly Clause[], below: number, visit: (number: number) => boolean): void {
    const { words } = this;
    const wanted = clauses.map((facets) =>
      facets.flatMap((facet) => this.bitmaps.get(facet) ?? []),
    );
    if (wanted.some((bitmaps) => bitmaps.length === 0)) return;
    for (const page of (this.descending ??= [...this.uses.keys()].sort((a, b) => b - a))) {
      if (page * PAGE_SIZE >= below || !intersect(wanted, page, words)) continue;
      for (let w = WORDS - 1; w >= 0; w--) {
        for (let word = words[w]!; word !== 0;) {
          const bit = 31 - Math.clz32(word);
          word ^= 1 << bit;
          const number = page * PAGE_SIZE + w * 32 + bit;
          if (number < below && !visit(number)) return;
        }
      }
    }
  }

  private count(page: number, change: number): void {
    const uses = (this.uses.get(page) ?? 0) + change;
    if (uses === 0 || uses === change) this.descending = undefined;
    if (uses === 0) this.uses.delete(page);
    else this.uses.set(page, uses);
  }
}

/** Leaves in `words` the numbers of one page that meet every clause. Returns whether there are any. */
function intersect(clauses: readonly Bitmap[][], page: number, words: Int32Array): boolean {
  let kept: Int32Array = ALL_WORDS;
  for (let c = 0; c < clauses.length; c++) {
    const bitmaps = clauses[c]!;
    const a = bitmaps[0]!.get(page) ?? NO_WORDS;
    const b = bitmaps.length > 1 ? (bitmaps[1]!.get(page) ?? NO_WORDS) : NO_WORDS;
    // A first clause of one facet is its own result.
    if (c === 0 && b === NO_WORDS && clauses.length > 1) {
      kept = a;
      continue;
    }
    let any = 0;
    for (let w = 0; w < WORDS; w++) any |= words[w] = kept[w]! & (a[w]! | b[w]!);
    if (any === 0) return false;
    kept = words;
  }
  return true;
}
