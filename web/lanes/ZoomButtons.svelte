<script lang="ts">
  import { address } from '../state/address.svelte.ts';
  import { rangeFor } from './zoom.ts';

  let { durationMs }: { durationMs: number } = $props();

  /** Where the new range starts and ends, in lengths of the present one. */
  const moves: [sign: string, label: string, from: number, to: number][] = [
    ['←', 'Earlier', -0.5, 0.5],
    ['→', 'Later', 0.5, 1.5],
    ['−', 'Zoom out', -0.5, 1.5],
    ['+', 'Zoom in', 0.25, 0.75],
  ];

  // From the URL and not from the last answer, so that quick presses add up.
  function move(from: number, to: number): void {
    const [startMs, endMs] = address.query.range ?? [0, durationMs];
    const lengthMs = endMs - startMs;
    address.change({ range: rangeFor(startMs + from * lengthMs, startMs + to * lengthMs, durationMs) });
  }
</script>

<div role="group" aria-label="Zoom">
  {#each moves as [sign, label, from, to] (label)}
    <button aria-label={label} title={label} disabled={!durationMs} onclick={() => move(from, to)}>{sign}</button>
  {/each}
  <button title="The whole recording" onclick={() => address.change({ range: null })}>All</button>
</div>

<style>
  div {
    display: flex;
    gap: 4px;
  }
</style>
