<script lang="ts">
  import { untrack } from 'svelte';
  import type { Series } from '../../server/contract/schemas/counters.ts';
  import { formatAmount } from '../../server/contract/series.ts';
  import { theme } from '../shell/theme.svelte.ts';
  import { formatTime, type TimeSpan } from './time-axis.ts';

  interface Props extends TimeSpan {
    series: Series;
    /** Each value holds until the next, and the last until the end, so the line is drawn as steps. */
    holds?: boolean;
  }
  let { series, holds = false, ...span }: Props = $props();

  const { name, provider, timeMs, values } = $derived(series);
  const highest = $derived(formatAmount(Math.max(...values), series));

  // The chart library is loaded only where there are charts.
  let plots = $state.raw<typeof import('./plot.ts')>();
  void import('./plot.ts').then((loaded) => (plots = loaded));

  let widthPx = $state(0);
  let pointed = $state<number>();
  const figure = $derived.by(() => {
    if (pointed !== undefined && pointed < values.length)
      return `${formatAmount(values[pointed], series)} at ${formatTime(timeMs[pointed], span)}`;
    const isCurrent = span.isLive && span.endMs - timeMs[timeMs.length - 1] < 3000;
    return isCurrent ? `now ${formatAmount(values[values.length - 1], series)}` : `max ${highest}`;
  });

  function draw(host: HTMLElement): (() => void) | undefined {
    void theme.shown;
    if (!plots || !widthPx) return undefined;
    pointed = undefined;
    const options = { widthPx, holds, onpoint: (index?: number) => (pointed = index) };
    const plot = untrack(() => plots?.drawPlot(host, series, { ...span }, options));
    // New data goes into the same chart, so that the cursor stays.
    $effect(() => plot?.show(series, { ...span }));
    return plot?.destroy;
  }
</script>

<figure>
  <figcaption>
    <span title={provider}>{name}</span>
    <span class="muted">{figure}</span>
  </figcaption>
  <div role="img" aria-label="{name}, up to {highest}" bind:clientWidth={widthPx} {@attach draw}></div>
</figure>

<style>
  figure {
    display: flex;
    flex-direction: column;
    justify-content: end;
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
