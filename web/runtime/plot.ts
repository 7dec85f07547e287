import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Series } from '../../server/contract/schemas/counters.ts';
import { findGaps, formatAmount } from '../../server/contract/series.ts';
import { formatTime, isShownAsClock, type TimeSpan } from './time-axis.ts';

const font = "11px system-ui, -apple-system, 'Segoe UI', sans-serif";

/** A canvas knows no CSS variables, so the page is asked what one comes to. */
function colourOf(host: HTMLElement, variable: string): string {
  host.style.color = `var(--${variable})`;
  return getComputedStyle(host).color;
}

/** An axis has round values, which need no trailing zeros. */
const trimmed = (label: string): string => label.replace(/\.0+(?= )|(?<=\.\d)0(?= )/, '');

const clockStepsMs = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 21_600, 86_400, 604_800].map(
  (seconds) => seconds * 1000,
);
const decimalStepsMs = [0.1, 1, 10, 100, 1000, 10_000, 100_000].flatMap((power) => [power, 2 * power, 5 * power]);

/** A live chart fills from the left for this long, so that its first seconds do not jump about. */
const leastLiveSpanMs = 60_000;

interface PlotOptions {
  widthPx: number;
  holds: boolean;
  /** Told which point the cursor is at. */
  onpoint(index: number | undefined): void;
}

export interface Plot {
  show(series: Series, span: TimeSpan): void;
  destroy(): void;
}

/** Draws a series with both axes. All charts of a page share one cursor. */
export function drawPlot(
  host: HTMLElement,
  series: Series,
  span: TimeSpan,
  { widthPx, holds, onpoint }: PlotOptions,
): Plot {
  const [text, grid, stroke, fill] = ['muted', 'line', 'running', 'accent-wash'].map((name) => colourOf(host, name));
  const axis = { font, stroke: text, gap: 4, ticks: { show: false }, grid: { stroke: grid, width: 1 } };
  const gaps = (plot: uPlot): uPlot.Series.Gaps =>
    findGaps(series.timeMs).map(([fromMs, toMs]) => [plot.valToPos(fromMs, 'x', true), plot.valToPos(toMs, 'x', true)]);
  const line = holds
    ? { points: { show: false }, paths: uPlot.paths.stepped?.({ align: 1 }) }
    : { points: { size: 4, fill: stroke }, gaps };
  function toData(): uPlot.AlignedData {
    const { timeMs, values } = series;
    return holds
      ? [
          [...timeMs, Math.max(span.endMs, ...timeMs)],
          [...values, values[values.length - 1]],
        ]
      : [timeMs, values];
  }
  function labelAmounts(ticks: number[]): string[] {
    const isWhole = series.values.every(Number.isInteger);
    return ticks.map((tick) =>
      isWhole && !Number.isInteger(tick) ? '' : trimmed(formatAmount(tick, { unit: series.unit })),
    );
  }
  const plot = new uPlot(
    {
      width: widthPx,
      height: host.clientHeight,
      padding: [8, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false }, sync: { key: 'time' } },
      scales: {
        x: {
          time: false,
          range: () => [span.startMs, Math.max(span.endMs, span.startMs + (span.isLive ? leastLiveSpanMs : 1))],
        },
        y: { range: (_, low, high) => [Math.min(0, low), high > 0 ? high * 1.1 : 1] },
      },
      axes: [
        {
          ...axis,
          size: 20,
          space: 64,
          incrs: () => (isShownAsClock(span) ? clockStepsMs : decimalStepsMs),
          values: (_, ticks) => ticks.map((tick) => trimmed(formatTime(tick, span))),
        },
        { ...axis, size: 60, space: 22, values: (_, ticks) => labelAmounts(ticks) },
      ],
      series: [{}, { stroke, fill, width: 1.5, ...line }],
      hooks: {
        setCursor: [
          ({ cursor: { idx } }) =>
            onpoint(typeof idx === 'number' ? Math.min(idx, series.values.length - 1) : undefined),
        ],
      },
    },
    toData(),
    host,
  );
  return {
    show(newSeries, newSpan) {
      [series, span] = [newSeries, newSpan];
      plot.setData(toData());
    },
    destroy: () => plot.destroy(),
  };
}
