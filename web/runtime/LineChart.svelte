<script lang="ts">
  import { formatBytes, formatCount, formatMs } from '../../server/contract/format.ts';
  import type { Series } from '../../server/contract/schemas/insights.ts';

  let { series, startMs, endMs }: { series: Series; startMs: number; endMs: number } = $props();

  const { name, unit, timeMs, values } = $derived(series);
  const low = $derived(Math.min(0, ...values));
  const high = $derived(Math.max(...values));
  const xs = $derived(timeMs.map((time) => Math.min(1, (time - startMs) / (endMs - startMs || 1))));
  // A value holds until the next one, so the line is drawn as steps.
  const line = $derived(
    `${values.map((value, index) => `${index ? `H${xs[index]}V` : `M${xs[0]} `}${1 - (value - low) / (high - low || 1)}`).join('')}H1`,
  );

  let pointed = $state<number>();
  const amount = (value: number): string =>
    unit === 'B'
      ? formatBytes(value)
      : `${Math.abs(value) < 100 ? Number(value.toPrecision(3)) : formatCount(value)} ${unit}`.trim();

  function onpointermove({ currentTarget, clientX }: PointerEvent): void {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    pointed = Math.max(
      0,
      xs.findLastIndex((x) => x <= (clientX - left) / width),
    );
  }
</script>

<figure>
  <figcaption>
    <span class="truncate" title={name}>{name}</span>
    <span class="muted">
      {pointed === undefined ? `max ${amount(high)}` : `${amount(values[pointed])} at ${formatMs(timeMs[pointed])}`}
    </span>
  </figcaption>
  <svg
    viewBox="0 -0.05 1 1.1"
    preserveAspectRatio="none"
    role="img"
    aria-label="{name}, up to {amount(high)}"
    {onpointermove}
    onpointerleave={() => (pointed = undefined)}
  >
    <path class="area" d="{line}V1H{xs[0]}Z" />
    <path class="line" d={line} />
  </svg>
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
    white-space: nowrap;
  }
  svg {
    display: block;
    width: 100%;
    height: 56px;
    border-bottom: 1px solid var(--line);
  }
  .area {
    fill: var(--accent-wash);
  }
  .line {
    fill: none;
    stroke: var(--running);
    stroke-width: 1.5;
    vector-effect: non-scaling-stroke;
  }
</style>
