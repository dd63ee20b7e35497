/** Numbers from 0 up to 1 that the seed decides: a counter through MurmurHash3's finaliser. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    let bits = (state = (state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}
