<script lang="ts">
  import { formatMs } from '../../server/contract/format.ts';
  import type { Series } from '../../server/contract/schemas/insights.ts';
  import { theme } from '../shell/theme.svelte.ts';
  import { formatAmount } from './counters.ts';

  interface Props {
    series: Series;
    startMs: number;
    endMs: number;
    /** Each value holds until the next, and the last until the end, so the line is drawn as steps. */
    holds?: boolean;
  }
  let { series, startMs, endMs, holds = false }: Props = $props();

  const { name, unit, timeMs, values } = $derived(series);
  const highest = $derived(formatAmount(Math.max(...values), unit));

  // The chart library is loaded only for this tab.
  let plots = $state.raw<typeof import('./plot.ts')>();
  void import('./plot.ts').then((loaded) => (plots = loaded));

  let widthPx = $state(0);
  let pointed = $state<number>();

  function draw(host: HTMLElement): (() => void) | undefined {
    void theme.shown;
    if (!plots || !widthPx) return undefined;
    pointed = undefined;
    const plot = plots.drawPlot(host, series, [startMs, endMs], { widthPx, holds }, (index) => (pointed = index));
    return () => plot.destroy();
  }
</script>

<figure>
  <figcaption>
    <span>{name}</span>
    <span class="muted">
      {pointed === undefined
        ? `max ${highest}`
        : `${formatAmount(values[pointed], unit)} at ${formatMs(timeMs[pointed])}`}
    </span>
  </figcaption>
  <div role="img" aria-label="{name}, up to {highest}" bind:clientWidth={widthPx} {@attach draw}></div>
</figure>

<style>
  figure {
    min-width: 0;
    margin: 0;
  }
  figcaption {
    display: flex;
    justify-content: space-between;
    gap: 8px;
    font-size: 12px;
    overflow-wrap: anywhere;
  }
  .muted {
    white-space: nowrap;
  }
  div {
    height: 124px;
    overflow: hidden;
  }
</style>
