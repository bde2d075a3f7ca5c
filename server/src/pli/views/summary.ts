import { type Message, msg } from '../../core/message';
import { type Item, type Paragraph, paragraph } from '../../core/view';
import type { Budget } from '../../x87/code/schedule';
import type { Figures } from '../figures';

export function figuresTitle({ depth, bestDepth, spills }: Figures, { registers, order }: Budget): Message {
  if (depth === 0) return msg('No float expressions');
  if (order === 'best') {
    return msg(
      'FPU depth {bestDepth} of {registers} in best order · {spills} {spills|spill|spills} · {depth} as written',
      {
        depth,
        bestDepth,
        spills,
        registers,
      },
    );
  }
  return msg('FPU depth {depth} of {registers} · {spills} {spills|spill|spills} · {bestDepth} if reordered', {
    depth,
    bestDepth,
    spills,
    registers,
  });
}

export function figuresParagraph(figures: Figures, budget: Budget): Paragraph {
  const title: Item = { text: figuresTitle(figures, budget), strong: true };
  return paragraph(figures.spills > 0 ? { ...title, tone: 'warning' } : title);
}

export const approximateNote = msg(
  'Values that involve a transcendental function are approximate: processors differ in their last bits.',
);
