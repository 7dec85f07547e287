<script lang="ts">
  import { flushSync } from 'svelte';
  import { formatMs, formatValue } from '../../server/contract/format.ts';
  import type { LaneStacks } from '../../server/contract/schemas/lanes.ts';
  import { formatInstant } from '../controls/time-ticks.ts';
  import Tooltip from '../controls/Tooltip.svelte';
  import { rowHeightPx } from '../flame/layout.ts';
  import { levelsOf, neighbourOf } from '../flame/frame-moves.ts';
  import FrameTitle from '../flame/FrameTitle.svelte';
  import { theme } from '../shell/theme.svelte.ts';
  import { toggleSelected } from '../state/actions.ts';
  import type { Stretch } from './drag-across.ts';
  import { drawStacks } from './draw-stacks.ts';
  import { placeIn, timeAt } from './zoom.ts';

  let { stacks, name, onzoom }: { stacks: LaneStacks; name: string; onzoom: (stretch: Stretch) => void } = $props();

  const { frames, methods, columns } = $derived(stacks);
  const levels = $derived(levelsOf(frames));

  let host: HTMLElement;
  let outline = $state<HTMLElement>();
  let widthPx = $state(0);

  // The place is a time and a level, so that it outlives a zoom and a new answer.
  let place = $state.raw<{ timeMs: number; level: number }>();
  let tooltipAt = $state.raw<{ x: number; y: number }>();
  const pointed = $derived.by(() => {
    if (!place) return -1;
    const { timeMs, level } = place;
    const column = (columns * (timeMs - stacks.startMs)) / (stacks.endMs - stacks.startMs);
    return frames.findIndex(({ from, to }, index) => levels[index] === level && from <= column && column < to);
  });

  function draw(canvas: HTMLCanvasElement): void {
    void theme.shown;
    if (widthPx) drawStacks(canvas, stacks, levels, widthPx);
  }

  function point(event: MouseEvent): void {
    const level = Math.floor((event.clientY - host.getBoundingClientRect().top) / rowHeightPx);
    place = { timeMs: timeAt(stacks, placeIn(host, event)), level };
    tooltipAt = { x: event.clientX, y: event.clientY };
  }

  function moveTo(index: number): void {
    const { from, to } = frames[index];
    flushSync(() => {
      place = { timeMs: timeAt(stacks, (from + to) / 2 / columns), level: levels[index] };
      tooltipAt ??= { x: 0, y: 0 };
    });
    outline?.scrollIntoView({ block: 'nearest' });
    const { left, bottom } = (outline ?? host).getBoundingClientRect();
    tooltipAt = { x: left, y: bottom - 10 };
  }

  const select = (index: number): void => toggleSelected(methods[frames[index].method]);
  const zoomTo = (index: number): void => onzoom([frames[index].from / columns, frames[index].to / columns]);

  function onclick(event: MouseEvent): void {
    point(event);
    if (pointed >= 0) (event.detail > 1 ? zoomTo : select)(pointed);
  }

  function onkeydown(event: KeyboardEvent): void {
    const from = Math.max(0, pointed);
    const isAtTop = event.key === 'ArrowUp' && frames[from].parent < 0;
    const index = isAtTop ? from : neighbourOf(frames, from, event.key);
    if (event.key === 'Enter') zoomTo(from);
    else if (event.key === ' ') select(from);
    else if (index === undefined) return;
    else moveTo(pointed < 0 ? 0 : index);
    event.preventDefault();
  }

  function figuresOf(index: number): [string, string][] {
    const { from, to, inclusive } = frames[index];
    const columnMs = (stacks.endMs - stacks.startMs) / columns;
    return [
      ['From', formatInstant(timeAt(stacks, from / columns), columnMs)],
      ['Drawn over', formatMs((to - from) * columnMs)],
      [stacks.metricInfo.hasStates ? 'On the stack' : stacks.metricInfo.label, formatValue(inclusive, stacks.unit)],
    ];
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  data-track
  role="application"
  aria-label="Stacks of {name} over time. Arrow keys move, Enter zooms, Space selects."
  tabindex="0"
  style:height="{(Math.max(...levels) + 1) * rowHeightPx}px"
  bind:this={host}
  bind:clientWidth={widthPx}
  {onclick}
  {onkeydown}
  onpointermove={point}
  onpointerleave={() => (tooltipAt = undefined)}
  onfocus={() => host.matches(':focus-visible') && moveTo(Math.max(0, pointed))}
  onblur={() => (tooltipAt = undefined)}
>
  <canvas {@attach draw}></canvas>
  {#if tooltipAt && pointed >= 0}
    <i
      bind:this={outline}
      style:left="{(100 * frames[pointed].from) / columns}%"
      style:width="{(100 * (frames[pointed].to - frames[pointed].from)) / columns}%"
      style:top="{levels[pointed] * rowHeightPx}px"
      style:height="{rowHeightPx - 1}px"
    ></i>
  {/if}
</div>
<div class="visually-hidden" aria-live="polite">
  {tooltipAt && pointed >= 0 ? methods[frames[pointed].method].label : ''}
</div>
{#if tooltipAt && pointed >= 0}
  <Tooltip {...tooltipAt}><FrameTitle method={methods[frames[pointed].method]} figures={figuresOf(pointed)} /></Tooltip>
{/if}

<style>
  canvas {
    display: block;
    width: 100%;
    height: 100%;
  }
  i {
    position: absolute;
    border: 1px solid var(--text);
    pointer-events: none;
  }
  div:focus-visible {
    outline-offset: 1px;
  }
</style>
