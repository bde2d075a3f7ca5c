import { msg } from '../../core/message';
import { type Panel, type PanelState, paragraph, type Row } from '../../core/view';
import { flagNames, flagsIn } from '../cpu/flags';
import type { Flow } from '../flow/liveness';
import { explainer } from './explainer';
import { codeItem, lineNumberOf } from './written';

/** What can be said without a run. */
export function flagsPanel(flow: Flow, state: PanelState): Panel {
  const setters = flow.nodes.filter(({ operation }) => operation.sets !== 0);
  const count = (flagsOf: (node: (typeof setters)[number]) => number): number =>
    setters.reduce((sum, node) => sum + flagsIn(flagsOf(node)).length, 0);
  const rows = setters.map((node): Row => {
    const live = flow.live(node);
    const code = codeItem(node);
    const dead = flagNames(node.operation.sets & ~live);
    return {
      span: code.span,
      cells: [
        String(lineNumberOf(node)),
        code,
        { text: flagNames(live), tone: 'accent', strong: true },
        { text: dead, tone: 'muted' },
      ],
    };
  });
  const summary = msg(
    'Instructions that set flags: {setters}, and nothing reads {idle} of them. Of their {values} flag values, {dead} are dead.',
    {
      setters: setters.length,
      idle: setters.filter((node) => flow.live(node) === 0).length,
      values: count(({ operation }) => operation.sets),
      dead: count((node) => node.operation.sets & ~flow.live(node)),
    },
  );
  return {
    title: msg('8080 flags'),
    summary: [
      paragraph(summary),
      paragraph({ text: msg('Run the program to count what is really read.'), tone: 'muted' }),
    ],
    sections: [
      explainer(state),
      {
        title: msg('Flags by line'),
        blocks: [{ kind: 'table', columns: [msg('Line'), msg('Instruction'), msg('May be read'), msg('Dead')], rows }],
      },
    ],
  };
}
