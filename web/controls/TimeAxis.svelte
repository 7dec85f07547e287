<script lang="ts">
  import { timeTicks } from './time-ticks.ts';

  let { startMs, endMs }: { startMs: number; endMs: number } = $props();

  const labelPx = 62;
  let widthPx = $state(0);
  const ticks = $derived(timeTicks(startMs, endMs, widthPx / labelPx));
</script>

<div bind:clientWidth={widthPx} aria-hidden="true">
  {#each ticks as { place, label }, index (index)}
    <span style:left="{100 * place}%">{(1 - place) * widthPx > 6.5 * label.length + 4 ? label : ''}</span>
  {/each}
</div>

<style>
  div {
    position: relative;
    height: 22px;
    overflow: hidden;
    font-size: 11px;
    font-weight: 400;
  }
  span {
    position: absolute;
    inset-block: 5px 0;
    padding-left: 3px;
    border-left: 1px solid var(--muted);
    line-height: 13px;
    white-space: nowrap;
  }
</style>
