import type { Pace, Paced } from './pace.js';

const DIGIT_BITS = 8;
const DIGITS = 1 << DIGIT_BITS;

/**
 * The indexes of `keys` from the lowest key to the highest, ties in their first order. A radix
 * sort on the floats' bits, because the built-in sort cannot pause.
 */
export function* sortedIndexes(keys: Float64Array, pace: Pace): Paced<Int32Array> {
  const count = keys.length;
  const halves = [new Int32Array(count), new Int32Array(count)] as const;
  const varying = new Int32Array(2);
  let order = new Int32Array(count);
  let spare = new Int32Array(count);

  yield* pace.over(count, 2, (from, to) => encode(keys, halves, varying, order, from, to));

  const starts = new Int32Array(DIGITS + 1);
  for (const [half, words] of halves.entries()) {
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      if (((varying[half]! >>> shift) & (DIGITS - 1)) === 0) continue;
      starts.fill(0);
      yield* pace.over(count, 0.5, (from, to) => tally(words, shift, starts, from, to));
      for (let digit = 1; digit < DIGITS; digit++) starts[digit]! += starts[digit - 1]!;
      yield* pace.over(count, 1, (from, to) => deal(words, shift, starts, order, spare, from, to));
      [order, spare] = [spare, order];
    }
  }
  return order;
}

const bits = new DataView(new ArrayBuffer(8));

/** Writes each key as two words that rise with it, and notes which of their bits ever differ. */
function encode(
  keys: Float64Array,
  [low, high]: readonly [Int32Array, Int32Array],
  varying: Int32Array,
  order: Int32Array,
  from: number,
  to: number,
) {
  for (let at = from; at < to; at++) {
    // Adding 0 turns -0 into 0.
    bits.setFloat64(0, keys[at]! + 0);
    const sign = bits.getInt32(0) >> 31;
    high[at] = bits.getInt32(0) ^ (sign | (1 << 31));
    low[at] = bits.getInt32(4) ^ sign;
    varying[0]! |= low[at]! ^ low[0]!;
    varying[1]! |= high[at]! ^ high[0]!;
    order[at] = at;
  }
}

function tally(words: Int32Array, shift: number, starts: Int32Array, from: number, to: number) {
  for (let at = from; at < to; at++) starts[((words[at]! >>> shift) & (DIGITS - 1)) + 1]!++;
}

function deal(
  words: Int32Array,
  shift: number,
  starts: Int32Array,
  source: Int32Array,
  target: Int32Array,
  from: number,
  to: number,
) {
  for (let at = from; at < to; at++) {
    const item = source[at]!;
    target[starts[(words[item]! >>> shift) & (DIGITS - 1)]!++] = item;
  }
}
