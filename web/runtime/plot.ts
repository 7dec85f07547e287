import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { formatMs } from '../../server/contract/format.ts';
import type { Series } from '../../server/contract/schemas/insights.ts';
import { formatAmount } from './counters.ts';

const font = "11px system-ui, -apple-system, 'Segoe UI', sans-serif";

/** A canvas knows no CSS variables, so the page is asked what one comes to. */
function colourOf(host: HTMLElement, variable: string): string {
  host.style.color = `var(--${variable})`;
  return getComputedStyle(host).color;
}

/** An axis has round values, which need no trailing zeros. */
const trimmed = (label: string): string => label.replace(/\.0+(?= )|(?<=\.\d)0(?= )/, '');

/** Draws a series with both axes, and tells which of its points the pointer is at. */
export function drawPlot(
  host: HTMLElement,
  { unit, timeMs, values }: Series,
  [startMs, endMs]: [number, number],
  { widthPx, holds }: { widthPx: number; holds: boolean },
  onpoint: (index: number | undefined) => void,
): uPlot {
  const [text, grid, stroke, fill] = ['muted', 'line', 'running', 'accent-wash'].map((name) => colourOf(host, name));
  const axis = { font, stroke: text, gap: 4, ticks: { show: false }, grid: { stroke: grid, width: 1 } };
  const isWhole = values.every(Number.isInteger);
  const line = holds
    ? { points: { show: false }, paths: uPlot.paths.stepped?.({ align: 1 }) }
    : { points: { size: 4, fill: stroke } };
  return new uPlot(
    {
      width: widthPx,
      height: host.clientHeight,
      padding: [8, 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false } },
      scales: {
        x: { time: false, range: [startMs, endMs] },
        y: { range: (_, low, high) => [Math.min(0, low), high > 0 ? high * 1.1 : 1] },
      },
      axes: [
        { ...axis, size: 20, space: 64, values: (_, ticks) => ticks.map((tick) => trimmed(formatMs(tick))) },
        {
          ...axis,
          size: 60,
          space: 22,
          values: (_, ticks) =>
            ticks.map((tick) => (isWhole && !Number.isInteger(tick) ? '' : trimmed(formatAmount(tick, unit)))),
        },
      ],
      series: [{}, { stroke, fill, width: 1.5, ...line }],
      hooks: {
        setCursor: [
          ({ cursor: { idx } }) => onpoint(typeof idx === 'number' ? Math.min(idx, values.length - 1) : undefined),
        ],
      },
    },
    holds
      ? [
          [...timeMs, Math.max(endMs, ...timeMs)],
          [...values, values[values.length - 1]],
        ]
      : [timeMs, values],
    host,
  );
}
