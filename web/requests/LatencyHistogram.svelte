<script lang="ts">
  import { formatCount, formatMs, plural } from '../../server/contract/format.ts';
  import type { RouteDetails, RouteRow } from '../../server/contract/schemas/requests.ts';

  let { bins, route }: { bins: RouteDetails['histogram']; route: RouteRow } = $props();

  let widthPx = $state(0);
  let pointed = $state<number>();
  const caption = $derived(route.isStream ? 'Streams by how long they were open' : 'Requests by latency');
  const most = $derived(Math.max(...bins.map(({ count }) => count)));
  const labelEvery = $derived(Math.ceil((bins.length * 64) / (widthPx || 1)));
  const describe = ({ fromMs, toMs, count }: (typeof bins)[number]): string =>
    `${formatMs(fromMs)} to ${formatMs(toMs)}: ${plural(count, 'request')}`;

  /** Percentiles that fall into one bar share its label. */
  const marks = $derived.by(() => {
    const names = bins.map((): string[] => []);
    for (const name of ['p50', 'p99'] as const)
      names[bins.findLastIndex(({ fromMs }) => fromMs <= (route[name] ?? -1))]?.push(name);
    return names.map((each) => each.join(', '));
  });
</script>

<figure>
  <div class="counts muted" aria-hidden="true"><span>{formatCount(most)}</span><span>0</span></div>
  <div
    class="bars"
    role="img"
    aria-label="{caption}. {bins
      .filter(({ count }) => count)
      .map(describe)
      .join('; ')}"
    bind:clientWidth={widthPx}
    onpointerleave={() => (pointed = undefined)}
  >
    {#each bins as { fromMs, count }, index (index)}
      <div class="bin" role="presentation" onpointerenter={() => (pointed = index)}>
        {#if count}<i style:height="{(100 * count) / most}%"><b>{marks[index]}</b></i>{/if}
        {#if index % labelEvery === 0 && ((bins.length - index) * widthPx) / bins.length > 48}
          <span class="muted">{formatMs(fromMs)}</span>
        {/if}
      </div>
    {/each}
  </div>
  <figcaption class="muted">
    {pointed !== undefined && bins[pointed] ? describe(bins[pointed]) : `${caption}, on a logarithmic axis`}
  </figcaption>
</figure>

<style>
  figure {
    display: grid;
    grid-template: 110px auto / auto minmax(0, 1fr);
    gap: 20px 6px;
    margin: 14px 10px 0;
    font-size: 11px;
  }
  .counts {
    display: flex;
    flex-direction: column;
    justify-content: space-between;
    margin-block: -7px;
    text-align: right;
  }
  .bars {
    display: flex;
    border: solid var(--line);
    border-width: 0 0 1px 1px;
  }
  .bin {
    position: relative;
    flex: 1;
  }
  .bin:hover {
    background: var(--raised);
  }
  /* A lone slow request must show beside thousands of quick ones. */
  i {
    position: absolute;
    inset: auto 1px 0 0;
    min-height: 3px;
    background: color-mix(in srgb, var(--muted) 65%, var(--panel));
  }
  b {
    position: absolute;
    bottom: 100%;
    left: 50%;
    translate: -50%;
    font-style: normal;
    font-weight: 400;
    white-space: nowrap;
  }
  .bin > span {
    position: absolute;
    top: 100%;
    padding: 2px 0 0 3px;
    border-left: 1px solid var(--line);
    white-space: nowrap;
    pointer-events: none;
  }
  figcaption {
    grid-column: 2;
    text-align: center;
  }
</style>
