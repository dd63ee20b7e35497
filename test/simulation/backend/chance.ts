import { seededRandom } from '@lobby-sdk/core/internal';

/** One actor's own stream of chance, so that what it draws does not depend on the others. */
export function chanceOf(seed: number, stream: number) {
  const random = seededRandom(Math.imul(seed, 7919) + Math.imul(stream, 104_729));
  return {
    random,
    happens: (odds: number) => random() < odds,
    between: (low: number, high: number) => Math.floor(low + random() * (high - low + 1)),
    pick: (list) => list[Math.floor(random() * list.length)],
  };
}
