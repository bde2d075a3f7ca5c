import type { Hint } from '../../core/analysis';
import { msg } from '../../core/message';
import { flagNames } from '../cpu/flags';
import type { Flow } from '../flow/liveness';
import { union, type Written } from './written';

/** After each instruction that sets flags: those of them that may be read. */
export function liveFlagHints(flow: Flow, written: readonly Written[]): Hint[] {
  return written.flatMap(({ span, nodes }): Hint | [] => {
    const sets = union(nodes, ({ operation }) => operation.sets);
    if (sets === 0) return [];
    const live = union(nodes, (node) => flow.live(node));
    const [set, read] = [flagNames(sets), flagNames(live)];
    return {
      kind: 'liveFlags',
      at: { line: span.endLine, column: span.endColumn },
      text: live ? msg('live: {flags}', { flags: read }) : msg('flags dead'),
      tooltip: live
        ? msg('Sets {set}, of which {read} may be read.', { set, read })
        : msg('Sets {set}, and nothing reads any.', { set }),
    };
  });
}
