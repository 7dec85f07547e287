<script lang="ts">
  import { flushSync, type Snippet } from 'svelte';
  import { smallerCalls } from '../../server/contract/frame-label.ts';
  import { watchScrolled } from '../controls/scroll-to-top.svelte.ts';
  import Tooltip from '../controls/Tooltip.svelte';
  import { theme } from '../shell/theme.svelte.ts';
  import { drawChart } from './chart.ts';
  import { frameOn, neighbourOf, trailOf } from './frame-moves.ts';
  import { boxAt, layOut, rowHeightPx, type ChartFrame } from './layout.ts';
  import { paintNarrowFrames } from './narrow-frames.ts';

  interface Props {
    frames: ChartFrame[];
    /** The frames that are searched for or selected. */
    marked: number[];
    /** The first frame stands for a step back up. */
    ondrill: (index: number) => void;
    /** A drill-down follows when the button comes up, which is long enough to fetch it. */
    onpress?: (index: number) => void;
    onselect: (index: number) => void;
    tooltip: Snippet<[index: number]>;
  }
  let { frames, marked, ondrill, onpress, onselect, tooltip }: Props = $props();

  let host: HTMLElement;
  let sheet: HTMLElement;
  let canvas: HTMLCanvasElement;
  let outline: HTMLElement;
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
  const boxes = $derived(layOut(frames, widthPx));
  const marks = $derived(new Set(marked));
  const pointed = $derived(current && boxes[current.index]);
  const drawnLevels = $derived(drawnInFull === frames ? Infinity : Math.ceil((innerHeight - 150) / rowHeightPx));
  const levelCount = $derived(Math.max(...boxes.map(({ level }) => level)) + 1);

  function drawInFull(): void {
    if (levelCount > drawnLevels) drawnInFull = frames;
  }

  $effect(() => {
    if (widthPx > 0) elements = drawChart(sheet, frames, boxes, drawnLevels);
  });

  $effect(() => {
    if (widthPx > 0) paintNarrowFrames(canvas, frames, boxes, { marks, levelCount: drawnLevels, theme: theme.shown });
  });

  $effect(() => elements.forEach((element, index) => element.classList.toggle('marked', marks.has(index))));

  $effect(() => watchScrolled(host.parentElement as HTMLElement, (now) => (isScrolled = now)));

  $effect.pre(() => {
    if (isScrolled) drawInFull();
  });

  $effect(() => {
    const element = current && elements[current.index];
    element?.classList.add('pointed');
    return () => element?.classList.remove('pointed');
  });

  function frameAt({ target, offsetX, offsetY }: MouseEvent): number | undefined {
    if (target === canvas) return boxAt(boxes, offsetX, offsetY);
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
    if (boxes[index].level >= drawnLevels) drawInFull();
    [trail, tooltipAt] = [trailOf(frames, index), tooltipAt ?? { x: 0, y: 0 }];
    flushSync();
    outline.scrollIntoView({ block: 'nearest' });
    const { left, bottom } = outline.getBoundingClientRect();
    tooltipAt = { x: left, y: bottom - 10 };
  }

  function onpointerdown(event: PointerEvent): void {
    // A touch is as often the start of a scroll.
    const index = event.button === 0 && !event.shiftKey && event.pointerType === 'mouse' ? frameAt(event) : undefined;
    if (index !== undefined) onpress?.(index);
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
  class={['chart', marks.size > 0 && 'has-marks']}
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
  {onpointerdown}
  onmouseleave={() => (trail = [])}
  onfocus={() => placeIndex !== undefined && host.matches(':focus-visible') && moveTo(placeIndex)}
  onblur={() => (tooltipAt = undefined)}
>
  <canvas bind:this={canvas}></canvas>
  <div class="sheet" bind:this={sheet}></div>
  <div
    class="outline"
    hidden={!pointed}
    style:translate="{pointed?.leftPx}px {(pointed?.level ?? 0) * rowHeightPx}px"
    style:width="{pointed?.widthPx}px"
    style:height="{rowHeightPx}px"
    bind:this={outline}
  ></div>
</div>
<div class="visually-hidden" aria-live="polite">
  {current ? (frames[current.index].method?.label ?? smallerCalls) : ''}
</div>
{#if current}<Tooltip x={current.x} y={current.y}>{@render tooltip(current.index)}</Tooltip>{/if}

<style>
  canvas,
  .outline {
    position: absolute;
    top: 0;
    left: 0;
  }
  canvas {
    width: 100%;
    image-rendering: pixelated;
  }
  .sheet {
    min-height: inherit;
    background: linear-gradient(var(--panel) 1px, transparent 1px) 0 0 / 100% 19px;
    position: relative;
    pointer-events: none;
  }
  .outline {
    border: 1px solid var(--text);
    border-radius: 2px;
    pointer-events: none;
  }
  .chart {
    position: relative;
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
      pointer-events: auto;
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
  }
  .has-marks :global(g:not(.marked) rect) {
    fill-opacity: 0.5;
  }
</style>
