<script lang="ts">
  import { formatMs, formatShare, shareOf } from '../../server/contract/format.ts';
  import type { TimeSplit } from '../../server/contract/schemas/requests.ts';
  import { partsOf, stateLabels } from './wording.ts';

  let { time }: { time?: TimeSplit } = $props();

  const parts = $derived(time ? partsOf(time).filter(([, timeMs]) => timeMs > 0) : []);
  const totalMs = $derived(parts.reduce((sum, [, timeMs]) => sum + timeMs, 0));
  const inWords = $derived(
    parts
      .map(([state, timeMs]) => `${stateLabels[state]} ${formatMs(timeMs)} (${formatShare(shareOf(timeMs, totalMs))})`)
      .join(', '),
  );
</script>

{#if parts.length}
  <div role="img" aria-label={inWords} title={inWords}>
    {#each parts as [state, timeMs] (state)}<i
        style:width="{(100 * timeMs) / totalMs}%"
        style:background="var(--{state})"
      ></i>{/each}
  </div>
{/if}

<style>
  div {
    display: flex;
    height: 12px;
    overflow: hidden;
    border-radius: 2px;
  }
</style>
