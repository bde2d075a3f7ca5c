import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut } from '../../client/webview/blocks/layout';

/** Edges within an iteration go forwards, and carried ones anywhere. Both may repeat. */
const graphs = fc.integer({ min: 1, max: 25 }).chain((count) =>
  fc.array(fc.tuple(fc.nat(count - 1), fc.nat(count - 1), fc.boolean()), { maxLength: 50 }).map((pairs) => ({
    kind: 'graph',
    nodes: Array.from({ length: count }, (_, at) => ({ text: 'X'.repeat(1 + (at % 9)), detail: at % 3 ? 'd' : '' })),
    edges: pairs.map(([from, to, carried]) => ({ from, to, carried: carried || from >= to, label: '1' })),
  })),
);

test('nodes lie apart and inside the picture, values flow down, and every edge is drawn', () => {
  fc.assert(
    fc.property(graphs, (graph) => {
      const { width, height, nodes, edges } = layOut(graph);
      const inside = (n) => n.x >= n.width / 2 && n.x + n.width / 2 <= width && n.y + n.height / 2 <= height;
      const meet = (a, b) =>
        Math.abs(a.x - b.x) * 2 < a.width + b.width && Math.abs(a.y - b.y) * 2 < a.height + b.height;
      expect(nodes.every(inside)).toBe(true);
      expect(nodes.some((a) => nodes.some((b) => a !== b && meet(a, b)))).toBe(false);
      expect(graph.edges.every(({ from, to, carried }) => carried || nodes[from].y < nodes[to].y)).toBe(true);
      expect(edges.map((edge) => edge.path + edge.arrow + edge.label.x).join()).not.toMatch(/NaN|undefined/);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a carried edge does not rank its ends', () => {
  const nodes = [{ text: 'a' }, { text: 'b' }];
  const [a, b] = layOut({ kind: 'graph', nodes, edges: [{ from: 0, to: 1, carried: true }] }).nodes;
  expect(a.y).toBe(b.y);
});
