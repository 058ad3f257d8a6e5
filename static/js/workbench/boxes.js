// Geometry on quads: four [x, y] corners, clockwise from the top left of the text as it reads.
// A quad may be tilted, so sides are moved along its own axes and not the page's.

const SMALLEST = 2;

const plus = ([x, y], [dx, dy], times = 1) => [x + dx * times, y + dy * times];
const minus = (a, b) => plus(a, b, -1);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1];
const between = (a, b, share) => plus(a, minus(b, a), share);
const middle = (quad) => between(quad[0], quad[2], 0.5);

export const rounded = (quad) => quad.map((point) => point.map((value) => Math.round(value * 10) / 10));
export const rectangle = (left, top, right, bottom) => [[left, top], [right, top], [right, bottom], [left, bottom]];
export const moved = (quad, by) => quad.map((point) => plus(point, by));
// After a quarter turn clockwise, the old bottom left is the top left.
export const turned = (quad) => [quad[3], ...quad.slice(0, 3)];

export function axes([a, b, , d]) {
  const width = Math.hypot(...minus(b, a));
  const along = plus([0, 0], minus(b, a), 1 / width);
  const down = [-along[1], along[0]];
  return { along, down, width, height: dot(minus(d, a), down) };
}

export function bounds(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export const isBox = (quad) => Math.min(axes(quad).width, axes(quad).height) >= SMALLEST;

// Pushed back onto the page, if it has left it.
export function within(quad, { width, height }) {
  const [left, top, right, bottom] = bounds(quad);
  return moved(quad, [Math.max(-left, Math.min(0, width - right)), Math.max(-top, Math.min(0, height - bottom))]);
}

// Drags one corner. The two sides that meet there follow it, but never cross the other two.
export function stretched(quad, corner, by) {
  const { along, down, width, height } = axes(quad);
  const isLeft = (at) => at % 3 === 0;
  const isTop = (at) => at < 2;
  const limited = (shift, size, inwards) => inwards * Math.min(inwards * shift, size - SMALLEST);
  const across = limited(dot(by, along), width, isLeft(corner) ? 1 : -1);
  const deep = limited(dot(by, down), height, isTop(corner) ? 1 : -1);
  return quad.map((point, at) => plus(plus(point, along, isLeft(at) === isLeft(corner) ? across : 0), down, isTop(at) === isTop(corner) ? deep : 0));
}

// The part between two shares of its width.
export function slice([a, b, c, d], from, to) {
  return [between(a, b, from), between(a, b, to), between(d, c, to), between(d, c, from)];
}

export function joined(first, second) {
  const { along, down } = axes(first);
  const level = [...first, ...second].map((point) => [dot(point, along), dot(point, down)]);
  return rectangle(...bounds(level)).map(([x, y]) => plus(plus([0, 0], along, x), down, y));
}

export function following(quad) {
  const { along, width, height } = axes(quad);
  return slice(moved(quad, plus([0, 0], along, width + height / 2)), 0, (3 * height) / width);
}

// Where a new box belongs in reading order: beside the nearest on its line, or after those above.
export function placeFor(quad, others) {
  const [, top, , bottom] = bounds(quad);
  const [x] = middle(quad);
  const middles = others.map(middle);
  const distances = middles.map(([otherX, y]) => (top <= y && y <= bottom ? Math.abs(otherX - x) : Infinity));
  const least = Math.min(...distances);
  if (least === Infinity) return middles.findLastIndex(([, y]) => y < top) + 1;
  const nearest = distances.indexOf(least);
  return middles[nearest][0] < x ? nearest + 1 : nearest;
}
