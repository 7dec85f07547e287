<script lang="ts">
  import { flushSync, type Snippet } from 'svelte';
  import { smallerCalls } from '../../server/contract/frame-label.ts';
  import { watchScrolled } from '../controls/scroll-to-top.svelte.ts';
  import Tooltip from '../controls/Tooltip.svelte';
  import { drawChart, rowHeightPx, type ChartFrame } from './chart.ts';
  import { frameOn, levelsOf, neighbourOf, trailOf } from './frame-moves.ts';

  interface Props {
    frames: ChartFrame[];
    /** The first frame stands for a step back up. */
    ondrill: (index: number) => void;
    onselect: (index: number) => void;
    tooltip: Snippet<[index: number]>;
  }
  let { frames, ondrill, onselect, tooltip }: Props = $props();

  let host: HTMLElement;
  let widthPx = $state(0);
  let elements = $state.raw<SVGGElement[]>([]);

  // The place outlives a new answer and a visit to another panel. Its tooltip shows only while the graph is in use.
  let trail = $state.raw<string[]>([]);
  let tooltipAt = $state.raw<{ x: number; y: number }>();
  const placeIndex = $derived(frameOn(frames, trail));
  const current = $derived(tooltipAt && placeIndex !== undefined ? { ...tooltipAt, index: placeIndex } : undefined);

  // Drawing costs by the frame, and most of a deep graph lies below the window, so that part waits until it is wanted.
  let drawnInFull = $state.raw<ChartFrame[]>();
  let isScrolled = $state(false);
  const levels = $derived(levelsOf(frames));
  const drawnLevels = $derived(drawnInFull === frames ? Infinity : Math.ceil((innerHeight - 150) / rowHeightPx));
  const levelCount = $derived(Math.max(...levels) + 1);

  function drawInFull(): void {
    if (levelCount > drawnLevels) drawnInFull = frames;
  }

  $effect(() => {
    if (widthPx > 0) elements = drawChart(host, frames, widthPx, (index) => levels[index] < drawnLevels);
  });

  $effect(() => watchScrolled(host.parentElement as HTMLElement, (now) => (isScrolled = now)));

  $effect.pre(() => {
    if (isScrolled) drawInFull();
  });

  $effect(() => {
    const element = current && elements[current.index];
    element?.classList.add('pointed');
    return () => element?.classList.remove('pointed');
  });

  function frameAt({ target }: Event): number | undefined {
    const index = (target as Element).closest<SVGGElement>('[data-frame]')?.dataset.frame;
    return index === undefined ? undefined : Number(index);
  }

  function onmousemove(event: MouseEvent): void {
    const index = frameAt(event);
    trail = index === undefined ? [] : trailOf(frames, index);
    tooltipAt = { x: event.clientX, y: event.clientY };
  }

  function drill(index: number): void {
    trail = [];
    ondrill(index);
  }

  function moveTo(index: number): void {
    if (!elements[index]) flushSync(drawInFull);
    elements[index].scrollIntoView({ block: 'nearest' });
    const { left, bottom } = elements[index].getBoundingClientRect();
    trail = trailOf(frames, index);
    tooltipAt = { x: left, y: bottom - 10 };
  }

  function onclick(event: MouseEvent): void {
    const index = frameAt(event);
    if (index === undefined) return;
    event.preventDefault();
    // The first half of a double click has already put another frame under the pointer.
    if (event.type === 'click' && event.detail > 1) return;
    (event.shiftKey || event.type === 'contextmenu' ? onselect : drill)(index);
  }

  function onkeydown(event: KeyboardEvent): void {
    const from = placeIndex ?? 0;
    const index = neighbourOf(frames, from, event.key);
    if (event.key === 'Enter') drill(from);
    else if (event.key === ' ') onselect(from);
    else if (index === undefined) return;
    else moveTo(index);
    event.preventDefault();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  class={['chart', frames.some(({ marked }) => marked) && 'has-marks']}
  role="application"
  aria-label="Flame graph. Arrow keys move, Enter drills down, Space selects."
  tabindex="0"
  style:min-height="{levelCount * rowHeightPx}px"
  bind:this={host}
  bind:clientWidth={widthPx}
  {onclick}
  oncontextmenu={onclick}
  {onkeydown}
  {onmousemove}
  onmouseleave={() => (trail = [])}
  onfocus={() => placeIndex !== undefined && host.matches(':focus-visible') && moveTo(placeIndex)}
  onblur={() => (tooltipAt = undefined)}
></div>
<div class="visually-hidden" aria-live="polite">
  {current ? (frames[current.index].method?.label ?? smallerCalls) : ''}
</div>
{#if current}<Tooltip x={current.x} y={current.y}>{@render tooltip(current.index)}</Tooltip>{/if}

<style>
  .chart {
    margin: 6px;
    overflow: hidden;
    user-select: none;
  }
  .chart:focus-visible {
    outline-offset: 2px;
  }
  .chart :global {
    svg {
      display: block;
    }
    g rect {
      stroke: var(--panel);
      stroke-width: 1;
      fill-opacity: 1;
      rx: 2px;
      cursor: pointer;
    }
    g text {
      font-size: 12px;
      fill: var(--text);
      pointer-events: none;
    }
    g.smaller rect {
      fill-opacity: 0.55;
    }
    g.smaller text {
      font-style: italic;
      fill: var(--muted);
    }
    g.unknown rect {
      fill: var(--unknown-wash) !important;
      stroke: var(--muted);
      stroke-dasharray: 3 2;
    }
    g.marked rect {
      fill: var(--mark) !important;
    }
    g.pointed rect {
      stroke: var(--text);
    }
  }
  .has-marks :global(g:not(.marked) rect) {
    fill-opacity: 0.5;
  }
</style>
