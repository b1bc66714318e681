// Places the states of a model, so that their distances on the page follow those in the graph.
// It is stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2019).

const MOST_PAIRS = 300_000;
const ROUNDS = 30;

function hopsFrom(origin, neighbours) {
  const hops = new Map([[origin, 0]]);
  for (const [node, count] of hops) {
    for (const next of neighbours[node]) if (!hops.has(next)) hops.set(next, count + 1);
  }
  return hops;
}

/** Rows of two nodes and how far apart they belong. A large graph has only a sample of them. */
function springs(count, links) {
  const neighbours = Array.from({ length: count }, () => []);
  for (const [a, b] of links) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  const rows = links.map(([a, b]) => [a, b, 1]);
  for (let origin = 0; origin < count; origin += Math.ceil(count ** 2 / MOST_PAIRS)) {
    const hops = hopsFrom(origin, neighbours);
    const beyond = Math.max([...hops.values()].at(-1), Math.sqrt(count) / 2) + 1;
    for (let node = 0; node < count; node++) rows.push([origin, node, hops.get(node) ?? beyond]);
  }
  return rows.filter(([a, b]) => a !== b);
}

/** A point for each of `count` nodes, the same each time, with the longer side across. */
export function layOut(count, links) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const points = Array.from({ length: count }, () => [random(), random()]);
  const rows = springs(count, links);
  for (let n = rows.length - 1; n > 0; n--) {
    const other = Math.floor(random() * (n + 1));
    [rows[n], rows[other]] = [rows[other], rows[n]];
  }
  const first = rows.reduce((most, row) => Math.max(most, row[2]), 1) ** 2;
  for (let round = 0; round < ROUNDS; round++) {
    const rate = first * (0.05 / first) ** (round / (ROUNDS - 1));
    for (const [a, b, wanted] of rows) {
      const [dx, dy] = [points[a][0] - points[b][0], points[a][1] - points[b][1]];
      const apart = Math.sqrt(dx * dx + dy * dy) || 1e-9;
      const pull = (Math.min(rate / wanted ** 2, 1) * (apart - wanted)) / apart / 2;
      points[a][0] -= pull * dx;
      points[a][1] -= pull * dy;
      points[b][0] += pull * dx;
      points[b][1] += pull * dy;
    }
  }
  const mean = (of) => points.reduce((sum, point) => sum + of(point), 0) / count;
  const [cx, cy] = [mean(([x]) => x), mean(([, y]) => y)];
  const tilt = mean(([x, y]) => 2 * (x - cx) * (y - cy));
  const angle =
    Math.atan2(
      tilt,
      mean(([x, y]) => (x - cx) ** 2 - (y - cy) ** 2),
    ) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map(([x, y]) => [x * cos + y * sin, y * cos - x * sin]);
}
