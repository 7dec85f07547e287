<script lang="ts">
  import { formatMs, formatValue } from '../../server/contract/format.ts';
  import type { Lane, Lanes } from '../../server/contract/schemas/lanes.ts';
  import { formatInstant } from '../controls/time-ticks.ts';
  import Tooltip from '../controls/Tooltip.svelte';
  import Figures from '../runtime/Figures.svelte';
  import { toggled } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import type { Stretch } from './drag-across.ts';
  import { labelOfState, lanePaths, layersOf } from './lane-layers.ts';
  import LaneStacks from './LaneStacks.svelte';
  import { placeIn, timeAt } from './zoom.ts';

  interface Props {
    lane: Lane;
    chart: Lanes;
    peak: number;
    /** The columns that are mostly GC pause. */
    pausePath?: string;
    /** About how wide the lane is. */
    pixels: number;
    onzoom: (stretch: Stretch) => void;
  }
  let { lane, chart, peak, pausePath, pixels, onzoom }: Props = $props();

  const { id, name } = $derived(lane);
  const shownId = $derived(name.endsWith(id) ? '' : id);
  const isOpen = $derived(address.query.lane.includes(id));
  const layers = $derived(layersOf(lane));
  const running = $derived(layers.find(({ state }) => state === 'running')?.total ?? 0);
  const inWords = $derived(
    layers.map(({ state, total }) => `${labelOfState(state, chart)} ${formatValue(total, chart.unit)}`).join(', '),
  );
  const toggle = (): void => address.change({ lane: toggled(address.query.lane, id) });

  let pointer = $state.raw<{ x: number; y: number; place: number }>();

  function onpointermove(event: PointerEvent): void {
    pointer = { x: event.clientX, y: event.clientY, place: placeIn(event.currentTarget as Element, event) };
  }

  function figuresAt(place: number): [string, string][] {
    const column = Math.min(chart.columns - 1, Math.floor(place * chart.columns));
    const columnMs = (chart.endMs - chart.startMs) / chart.columns;
    const figures: [string, string][] = [
      ['From', formatInstant(timeAt(chart, column / chart.columns), columnMs)],
      ['For', formatMs(columnMs)],
    ];
    for (const { state, amounts } of layers)
      if (amounts[column]) figures.push([labelOfState(state, chart), formatValue(amounts[column], chart.unit)]);
    if (chart.paused[column]) figures.push(['GC pause', formatMs(chart.paused[column])]);
    return figures;
  }
</script>

<tr>
  <td>
    <button class="plain" data-row aria-expanded={isOpen} title="{name} {shownId}&#10;{inWords}" onclick={toggle}>
      <span class="muted arrow" aria-hidden="true">{isOpen ? '▾' : '▸'}</span>
      <span class="truncate">{name}</span>
      <span class="muted spacer">{shownId}</span>
      <span class="muted">{formatValue(running, chart.unit)}</span>
    </button>
  </td>
  <td>
    <!-- The name does the same for the keyboard. -->
    <!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_noninteractive_element_interactions -->
    <div
      data-track
      role="img"
      aria-label={inWords || 'Nothing in this range'}
      onclick={({ detail }) => detail < 2 && toggle()}
      {onpointermove}
      onpointerleave={() => (pointer = undefined)}
    >
      <svg viewBox="0 0 {chart.columns} 1" preserveAspectRatio="none" aria-hidden="true">
        {#each lanePaths(lane, peak) as { state, path } (state)}<path d={path} style:fill="var(--{state})" />{/each}
        {#if pausePath}<path class="pause" d={pausePath} />{/if}
      </svg>
    </div>
    {#if pointer}
      <Tooltip x={pointer.x} y={pointer.y}>
        <b>{name} {shownId}</b>
        <Figures figures={figuresAt(pointer.place)} />
      </Tooltip>
    {/if}
  </td>
</tr>
{#if isOpen}<LaneStacks {id} name="{name} {shownId}" {pixels} {onzoom} />{/if}

<style>
  button {
    display: flex;
    width: 100%;
    min-height: 24px;
  }
  .arrow {
    flex: none;
    width: 10px;
  }
  [data-track] {
    padding-block: 3px;
  }
  svg {
    display: block;
    width: 100%;
    height: 18px;
    shape-rendering: crispEdges;
  }
  .pause {
    fill: var(--pause);
    opacity: 0.3;
  }
  b {
    font-weight: 600;
  }
</style>
