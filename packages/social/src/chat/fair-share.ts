/** The part of a full inbox that is one sender's to keep. */
const SHARE = 1 / 4;

/**
 * Thins messages, oldest first, down to `size`. Those beyond their sender's share go first, so one
 * sender can push only that many of other people's out.
 */
export function fairShare<Message extends { readonly from: string }>(
  messages: readonly Message[],
  size: number,
): Message[] {
  const share = Math.ceil(size * SHARE);
  const counts = new Map<string, number>();
  for (const { from } of messages) counts.set(from, (counts.get(from) ?? 0) + 1);
  let excess = messages.length - size;
  const thinned = messages.filter(({ from }) => {
    const count = counts.get(from)!;
    if (excess <= 0 || count <= share) return true;
    counts.set(from, count - 1);
    excess--;
    return false;
  });
  return thinned.slice(Math.max(0, excess));
}
