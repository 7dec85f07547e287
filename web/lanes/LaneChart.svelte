<script lang="ts">
  import { untrack } from 'svelte';
  import { mostColumns, mostLanes } from '../../server/contract/defaults.ts';
  import { formatMs } from '../../server/contract/format.ts';
  import { filterNames, pickQuery, type Query } from '../../server/contract/query.ts';
  import type { Lanes } from '../../server/contract/schemas/lanes.ts';
  import Legend from '../controls/Legend.svelte';
  import Message from '../controls/Message.svelte';
  import MoreRows from '../controls/MoreRows.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import TimeAxis from '../controls/TimeAxis.svelte';
  import { address } from '../state/address.svelte.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { dragAcross, type Stretch } from './drag-across.ts';
  import { labelOfState, pausesOver, peakOf, stackingOrder } from './lane-layers.ts';
  import LaneRow from './LaneRow.svelte';
  import { rangeFor, timeAt } from './zoom.ts';
  import ZoomButtons from './ZoomButtons.svelte';

  // In steps, so that resizing the window does not ask at every pixel.
  let windowPx = $state(innerWidth);
  const pixels = $derived(Math.min(mostColumns, 200 * Math.max(2, Math.floor(windowPx / 200) - 1)));
  const columns = $derived(pixels / 2);
  const asked = $derived<Partial<Query>>({ ...pickQuery(address.query, [...filterNames, 'lane']), state: undefined });

  // A zoom asks for as many lanes as there are on the page, so that the one under the pointer stays.
  const paged: PagedRows<Lanes> = new PagedRows(({ offset, limit }) => {
    const shown = offset ? 0 : untrack(() => Math.min(mostLanes, limit * Math.ceil(paged.rows.length / limit)));
    return apiUrl('lanes', asked, { offset, limit: Math.max(limit, shown), columns });
  });
  const chart = $derived(paged.first.value);

  // A link may have opened lanes that lie on a later page.
  const strayIds = $derived(
    paged.remaining > 0 && !address.query.thread.length
      ? address.query.lane.filter((id) => !paged.rows.some((lane) => lane.id === id))
      : [],
  );
  const strays = new Remote(() =>
    strayIds.length
      ? apiUrl('lanes', { ...asked, thread: strayIds }, { offset: 0, limit: mostLanes, columns })
      : undefined,
  );
  const lanes = $derived([...(strays.value?.rows.filter(({ id }) => strayIds.includes(id)) ?? []), ...paged.rows]);
  const peak = $derived(chart ? peakOf(chart, lanes) : 0);
  // The axis marks every pause. A band across the lanes would make short ones look long.
  const pausePath = $derived(chart && pausesOver(chart, 0));
  const bandPath = $derived(chart && pausesOver(chart, 0.5));

  const legend = $derived.by(() => {
    if (!chart) return [];
    const entries = stackingOrder
      .filter((state) => lanes.some(({ layers }) => layers.some((layer) => layer.state === state)))
      .map((state): [string, string] => [state, labelOfState(state, chart)]);
    if (pausePath) entries.push(['pause', 'GC pause']);
    return entries;
  });

  let dragged = $state.raw<Stretch>();

  function zoomTo([from, to]: Stretch): void {
    if (chart) address.change({ range: rangeFor(timeAt(chart, from), timeAt(chart, to), chart.durationMs) });
  }
</script>

<svelte:window bind:innerWidth={windowPx} />

<section class="view" aria-label="Timeline" aria-busy={paged.first.isLoading}>
  <div class="panel-head">
    <Legend entries={legend} />
    <span class="spacer"></span>
    <span class="muted hint">
      {dragged && chart
        ? `${formatMs(timeAt(chart, dragged[1]) - timeAt(chart, dragged[0]))} chosen`
        : 'Drag to zoom. A name opens its stacks.'}
    </span>
    <ZoomButtons durationMs={chart?.durationMs ?? 0} />
  </div>
  {#each chart?.notices ?? [] as notice (notice)}<p class="notice" role="status">{notice}</p>{/each}
  <div class="panel-body">
    <RemoteContent remote={paged.first}>
      {#snippet children(loaded)}
        {#if lanes.length}
          <table
            class={{ dragged }}
            style:--from={dragged?.[0]}
            style:--to={dragged?.[1]}
            {@attach rowKeys}
            {@attach dragAcross((stretch) => (dragged = stretch), zoomTo)}
          >
            <thead>
              <tr>
                <th scope="col" class="names">
                  <div><span>Thread</span><span>{labelOfState('running', loaded)}</span></div>
                </th>
                <th scope="col">
                  <span class="visually-hidden">From {formatMs(loaded.startMs)} to {formatMs(loaded.endMs)}</span>
                  <div data-track>
                    <TimeAxis startMs={loaded.startMs} endMs={loaded.endMs} />
                    {#if pausePath}
                      <svg viewBox="0 0 {loaded.columns} 1" preserveAspectRatio="none" aria-hidden="true">
                        <path d={pausePath} />
                      </svg>
                    {/if}
                  </div>
                </th>
              </tr>
            </thead>
            <tbody>
              {#each lanes as lane (lane.id)}<LaneRow
                  {lane}
                  chart={loaded}
                  {peak}
                  pausePath={bandPath}
                  {pixels}
                  onzoom={zoomTo}
                />{/each}
            </tbody>
          </table>
          <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
        {:else}
          <Message title="Nothing to show">
            <p>No samples with times were recorded, or none pass the filters.</p>
          </Message>
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
</section>

<style>
  .hint {
    font-size: 12px;
  }
  .names {
    width: clamp(160px, 22vw, 270px);
  }
  .names div {
    display: flex;
    justify-content: space-between;
  }
  svg {
    position: absolute;
    bottom: 0;
    width: 100%;
    height: 4px;
    fill: var(--pause);
  }
  table :global([data-track]) {
    position: relative;
    cursor: crosshair;
    touch-action: pan-y;
    user-select: none;
  }
  .dragged :global([data-track]::after) {
    content: '';
    position: absolute;
    inset: 0 calc(100% * (1 - var(--to))) 0 calc(100% * var(--from));
    border-inline: 1px solid var(--accent);
    background: color-mix(in srgb, var(--accent) 18%, transparent);
  }
  /* The axis and the lanes must start at the same place, also where a phone's table pads headings less. */
  .panel-body > table :global(tr > :is(th, td):last-child) {
    padding-inline: 4px 8px !important;
  }
</style>
