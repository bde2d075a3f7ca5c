import { expect, test } from 'vitest';
import { recurrenceBound, resourceBound } from '../../server/src/pipelining/bounds';
import { criticalPath } from '../../server/src/pipelining/graph';

const graphOf = (size, ...edges) => ({
  size,
  edges: edges.map(([from, to, latency, distance]) => ({ from, to, latency, distance, kind: 'flow' })),
});

test('the fullest resource sets the resource bound', () => {
  expect(
    resourceBound([
      { uses: 5, capacity: 2 },
      { uses: 2, capacity: 1 },
    ]),
  ).toBe(3);
});

test('the recurrence bound is the worst latency per distance, rounded up', () => {
  const { bound, edges } = recurrenceBound(graphOf(3, [0, 0, 1, 1], [0, 1, 5, 0], [1, 2, 2, 0], [2, 0, 2, 2]));
  expect(bound).toBe(5);
  expect(edges.map((edge) => edge.from)).toEqual([0, 1, 2]);
});

test('a graph with no circuit has no recurrence', () => {
  expect(recurrenceBound(graphOf(2, [0, 1, 5, 0]))).toEqual({ bound: 0, edges: [] });
});

test('the critical path counts its last operation and ignores carried edges', () => {
  const graph = graphOf(4, [0, 2, 5, 0], [1, 2, 1, 0], [2, 3, 2, 0], [3, 3, 9, 1]);
  expect(criticalPath(graph, () => 1)).toMatchObject({ nodes: [0, 2, 3], cycles: 8 });
});
