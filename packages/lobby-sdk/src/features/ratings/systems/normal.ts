const ROOT_TWO_PI = Math.sqrt(2 * Math.PI);
const KNOTS_PER_UNIT = 8;
const LAST_KNOT = 16;
// Beyond this many deviations the first asymptotic term is more exact than the full formula.
const FAR = 1000;

function continuedFraction(x: number): number {
  let tail = x;
  for (let depth = 10; depth > 0; depth--) tail = x + depth / tail;
  return 1 / tail;
}

// The Taylor series of the Mills ratio around x, from its equation R′ = xR − 1.
function extend(x: number, ratio: number, step: number): number {
  let previous = ratio;
  let term = (x * ratio - 1) * step;
  let sum = previous + term;
  for (let order = 2; order < 12; order++) {
    const next = (x * term + previous * step) * (step / order);
    previous = term;
    sum += term = next;
  }
  return sum;
}

// Filled from the far end, the direction in which rounding errors shrink.
const knots = new Float64Array(LAST_KNOT * KNOTS_PER_UNIT + 1).fill(continuedFraction(LAST_KNOT));
for (let knot = knots.length - 1; knot > 0; knot--) {
  knots[knot - 1] = extend(knot / KNOTS_PER_UNIT, knots[knot]!, -1 / KNOTS_PER_UNIT);
}

// The Mills ratio is the upper tail divided by the density. It stays accurate where both of those
// underflow, as in a huge upset.
function millsRatio(x: number): number {
  if (x < 0) return ROOT_TWO_PI * Math.exp((x * x) / 2) - millsRatio(-x);
  if (x >= LAST_KNOT) return continuedFraction(x);
  const knot = Math.round(x * KNOTS_PER_UNIT);
  return extend(knot / KNOTS_PER_UNIT, knots[knot]!, x - knot / KNOTS_PER_UNIT);
}

/** The chance that a standard normal variable is below `x`. */
export function normalCdf(x: number): number {
  const tail = (millsRatio(Math.abs(x)) * Math.exp((-x * x) / 2)) / ROOT_TWO_PI;
  return x < 0 ? tail : 1 - tail;
}

/** The half-width of the central interval that holds `mass` of a standard normal. */
export function centralHalfWidth(mass: number): number {
  let width = 0;
  for (let step = 8; step > 1e-15; step /= 2) {
    if (2 * normalCdf(width + step) - 1 < mass) width += step;
  }
  return width;
}

/** What truncation does to a normal variable of variance 1: the paper's v and w. */
interface Truncation {
  /** Added to the mean. */
  shift: number;
  /** The share of the variance that is removed. */
  shrink: number;
}

/** Learns that a variable with mean `lead` came out above `margin`. */
export function truncateToWin(lead: number, margin: number): Truncation {
  const shortfall = margin - lead;
  const shift = 1 / millsRatio(shortfall);
  return { shift, shrink: shortfall > FAR ? 1 : asShare(shift * (shift - shortfall)) };
}

/** Learns that a variable with mean `lead` came out within `margin` of zero. */
export function truncateToDraw(lead: number, margin: number): Truncation {
  const distance = Math.abs(lead);
  const near = distance - margin;
  const far = distance + margin;
  if (margin < 1e-5) return { shift: -lead, shrink: 1 };
  if (near > FAR) return { shift: -Math.sign(lead) * near, shrink: 1 };
  const densityRatio = Math.exp(-2 * distance * margin);
  const mass = millsRatio(near) - densityRatio * millsRatio(far);
  const pull = (1 - densityRatio) / mass;
  const shrink = asShare(pull * pull - (near - densityRatio * far) / mass);
  return { shift: -Math.sign(lead) * pull, shrink };
}

function asShare(value: number): number {
  return Math.min(1, Math.max(0, value));
}
