<script lang="ts">
  import { formatMs } from '../../server/contract/format.ts';
  import type { Interval } from '../../server/contract/query-fields.ts';
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import type { MetricInfo } from '../../server/contract/schemas/basics.ts';
  import type { Description } from '../../server/contract/schemas/summary.ts';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { barsPath, nudged, rangeBetween } from './strip-geometry.ts';
  import { stripLayers, type StripState } from './strip-layers.ts';

  let { metric, mark, inferred }: { metric?: MetricInfo; mark?: Description['mark']; inferred?: boolean } = $props();

  const remote = new Remote(() =>
    apiUrl('timeline', { ...pickQuery(address.query, filterNames), range: null, state: undefined, inferred }),
  );
  const { durationMs, active, blocked, unknown, preempted, paused } = $derived(
    remote.value ?? { durationMs: 0, active: [], blocked: [], unknown: [], preempted: [], paused: [] },
  );
  const amounts = $derived({ running: active, preempted, unknown, blocked });
  const layers = $derived(stripLayers(amounts, address.query.state));

  /** The scale of a state. Its time within a bar, over the bar's length, is a number of threads. */
  function upTo(state: StripState): string {
    if (!metric?.hasStates || metric.unit !== 'milliseconds' || !amounts[state].some(Boolean)) return '';
    const threads = (Math.max(...amounts[state]) * active.length) / durationMs;
    const rounded = threads < 9.95 ? Number(threads.toPrecision(2)) : Math.round(threads);
    return `, up to ${rounded} ${rounded === 1 ? 'thread' : 'threads'}`;
  }

  const marks = new Remote(() =>
    address.query.selected
      ? apiUrl('timeline/selection', {
          ...pickQuery(address.query, [...filterNames, 'selected', 'group']),
          range: null,
          inferred,
        })
      : undefined,
  );
  const selected = $derived((address.query.selected && !marks.isLoading && marks.value?.selected) || []);

  let drag = $state<Interval>();
  const range = $derived(drag ? rangeBetween(...drag, durationMs) : address.query.range);
  const percent = (timeMs: number): string => `${Math.min(100, (100 * timeMs) / durationMs)}%`;

  function timeAt({ currentTarget, clientX }: PointerEvent): number {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    return Math.max(0, Math.min(1, (clientX - left) / width)) * durationMs;
  }

  function onpointerdown(event: PointerEvent): void {
    if (event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    drag = [timeAt(event), timeAt(event)];
  }

  function onpointerup(): void {
    if (drag) address.change({ range });
    drag = undefined;
  }

  function onkeydown(event: KeyboardEvent): void {
    const moved = nudged(range ?? [0, durationMs], event.key, durationMs);
    if (moved === undefined) return;
    event.preventDefault();
    address.change({ range: moved });
  }
</script>

<section class="panel" aria-label="Activity over time">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
  <div
    class="strip"
    role="application"
    tabindex="0"
    aria-label="Time range. Drag to choose one; arrow up narrows it, down widens it, left and right move it."
    {onpointerdown}
    onpointermove={(event) => drag && (drag[1] = timeAt(event))}
    {onpointerup}
    onpointercancel={() => (drag = undefined)}
    {onkeydown}
  >
    <svg viewBox="0 0 {active.length || 1} 1.2" preserveAspectRatio="none" aria-hidden="true">
      <g transform="translate(0 0.2)">
        {#each layers as { state, path, isBackdrop } (state)}<path
            class={[state, isBackdrop && 'backdrop']}
            d={path}
          />{/each}
        {#if selected.length}<path class="selected" d={barsPath(selected, layers.at(-1)?.peak ?? 0)} />{/if}
      </g>
      {#each paused as pauseMs, index (index)}
        {#if pauseMs > 0}<rect
            class="pause"
            x={index}
            width="1"
            height="0.13"
            opacity={0.4 + (0.6 * pauseMs * paused.length) / durationMs}
          />{/if}
      {/each}
    </svg>
    {#if range}
      <div class="outside" style:left="0" style:width={percent(range[0])}></div>
      <div class="outside" style:left={percent(range[1])} style:right="0"></div>
    {/if}
    {#if mark && durationMs}<div class="trigger" style:left={percent(mark.atMs)}></div>{/if}
  </div>
  <div class="legend muted">
    <span>0</span>
    <span><i class="running"></i>{metric?.hasStates ? 'Running' : metric?.label}{upTo('running')}</span>
    {#if metric?.hasStates}<span><i class="blocked"></i>Blocked{upTo('blocked')}</span>{/if}
    {#if preempted.some(Boolean)}<span><i class="preempted"></i>Preempted{upTo('preempted')}</span>{/if}
    {#if unknown.some(Boolean)}<span><i class="unknown"></i>Unknown{upTo('unknown')}</span>{/if}
    {#if selected.some(Boolean)}<span><i class="selected"></i>Selection</span>{/if}
    {#if paused.some(Boolean)}<span><i class="pause"></i>GC pause</span>{/if}
    {#if mark}<span><i class="trigger"></i>Triggered at {formatMs(mark.atMs)}: {mark.cause}</span>{/if}
    <span class="hint">{range ? `${formatMs(range[1] - range[0])} chosen` : 'Drag to choose a range'}</span>
    <span>{formatMs(durationMs)}</span>
  </div>
</section>

<style>
  section {
    flex: none;
    padding: 3px 6px 0;
  }
  .strip {
    position: relative;
    height: 44px;
    cursor: crosshair;
    touch-action: pan-y;
    user-select: none;
  }
  svg {
    display: block;
    width: 100%;
    height: 100%;
  }
  .backdrop {
    opacity: 0.55;
  }
  .running {
    fill: var(--running);
    background: var(--running);
  }
  .preempted {
    fill: var(--preempted);
    background: var(--preempted);
  }
  .selected {
    fill: var(--selection);
    background: var(--selection);
  }
  .unknown {
    fill: var(--unknown);
    background: var(--unknown);
  }
  .blocked {
    fill: var(--blocked);
    background: var(--blocked);
  }
  .pause {
    fill: var(--pause);
    background: var(--pause);
  }
  .trigger {
    width: 2px;
    background: var(--text);
  }
  .strip > .trigger {
    position: absolute;
    top: 0;
    bottom: 0;
    margin-left: -1px;
  }
  i.trigger {
    height: 9px;
  }
  .outside {
    position: absolute;
    top: 0;
    bottom: 0;
    background: color-mix(in srgb, var(--panel) 75%, transparent);
  }
  .outside:first-of-type {
    border-right: 1px solid var(--accent);
  }
  .outside + .outside {
    border-left: 1px solid var(--accent);
  }
  .legend {
    display: flex;
    position: relative;
    flex-wrap: wrap;
    justify-content: center;
    gap: 0 14px;
    padding: 0 48px;
    font-size: 11px;
  }
  /* The ends of the time axis stay in their corners when the rest wraps. */
  .legend > :is(:first-child, :last-child) {
    position: absolute;
    left: 0;
  }
  .legend > span:last-child {
    inset: 0 0 auto auto;
  }
  i {
    display: inline-block;
    width: 7px;
    height: 7px;
    margin-right: 4px;
    border-radius: 2px;
  }
  @media (width < 520px) {
    .legend {
      gap: 0 10px;
      padding: 15px 0 0;
    }
    .legend > :first-child,
    .legend > .hint {
      position: absolute;
      top: 0;
    }
  }
</style>
