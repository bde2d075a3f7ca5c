import type { Chart } from '../../../server/src/core/view';
import { classes, looksOf, usePicker } from './item';
import { Scroller } from './scroller';

type Bar = Chart<string>['bars'][number];

const mostBars = 400;
const plot = { left: 30, top: 20, height: 140, bottom: 8, right: 10, preferredWidth: 500 };

/** Of too many bars, the tallest of each run stands for it, so that no peak is lost. */
function thinned(bars: readonly Bar[]): readonly Bar[] {
  const run = Math.ceil(bars.length / mostBars);
  if (run <= 1) return bars;
  return Array.from({ length: Math.ceil(bars.length / run) }, (_, at) => {
    const members = bars.slice(at * run, (at + 1) * run);
    const tallest = members.reduce((a, b) => (b.value > a.value ? b : a));
    return { ...tallest, mark: members.find((bar) => bar.mark)?.mark };
  });
}

/** 1, 2 or 5 times a power of ten, for at most ten lines. */
function tickStep(top: number): number {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(top / 10)));
  return power * ([1, 2, 5].find((factor) => top / (factor * power) <= 10) ?? 10);
}

export function ChartView({ block }: { block: Chart<string> }) {
  const bars = thinned(block.bars);
  const picker = usePicker(bars.map((bar) => bar.span));
  const top = Math.max(1, block.limit?.value ?? 0, ...bars.map((bar) => bar.value));
  const step = tickStep(top);
  const ticks = Array.from({ length: Math.floor(top / step) + 1 }, (_, at) => at * step);
  const left = Math.max(plot.left, String(ticks.at(-1)).length * 7 + 14);
  const pitch = Math.max(5, Math.min(30, Math.floor(plot.preferredWidth / bars.length)));
  const gap = pitch > 10 ? 3 : 1;
  const right = left + bars.length * pitch + gap;
  const y = (value: number) => plot.top + plot.height * (1 - value / top);

  return (
    <figure class="chart">
      <Scroller class="canvas">
        <svg aria-label={block.axis} width={right + plot.right} height={y(0) + plot.bottom}>
          {ticks.map((tick) => (
            <g class="tick">
              <line x1={left} x2={right} y1={y(tick)} y2={y(tick)} />
              <text x={left - 6} y={y(tick) + 3.5}>
                {tick}
              </text>
            </g>
          ))}
          {bars.map((bar, at) => {
            const x = left + at * pitch + gap;
            const height = Math.max(1, y(0) - y(bar.value));
            return (
              <g {...picker.attributes(bar.span, classes('bar', looksOf(bar)))}>
                <title>{`${bar.tooltip ?? bar.text} (${bar.value})`}</title>
                <rect x={x} y={y(0) - height} width={pitch - gap} height={height} rx={pitch > 10 ? 2 : 0} />
                {bar.mark && (
                  <text x={x + (pitch - gap) / 2} y={y(bar.value) - 5}>
                    {bar.mark}
                  </text>
                )}
              </g>
            );
          })}
          {block.limit && (
            <line class="limit" x1={left} x2={right} y1={y(block.limit.value)} y2={y(block.limit.value)} />
          )}
        </svg>
      </Scroller>
      <figcaption>
        <span class="key accent">
          <i />
          {block.axis}
        </span>
        {block.limit && (
          <span class="key error">
            <i class="rule" />
            {block.limit.label}
          </span>
        )}
      </figcaption>
    </figure>
  );
}
