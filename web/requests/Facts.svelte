<script lang="ts">
  import { formatMs, formatShare, shareOf } from '../../server/contract/format.ts';
  import type { TimeSplit } from '../../server/contract/schemas/requests.ts';
  import Legend from '../controls/Legend.svelte';
  import SplitBar from './SplitBar.svelte';
  import { isOptional, partsOf, stateLabels } from './wording.ts';

  /** The headline figures of a route or a request, and how its time is split. */
  let { figures, time }: { figures: [label: string, value: string][]; time?: TimeSplit } = $props();

  function splitInWords(split: TimeSplit): [string, string][] {
    const totalMs = split.running + split.blocked + split.awaiting;
    return partsOf(split)
      .filter(([state, timeMs]) => !isOptional(state) || timeMs > 0)
      .map(([state, timeMs]) => [
        state,
        `${stateLabels[state]} ${formatMs(timeMs)}${timeMs ? ` (${formatShare(shareOf(timeMs, totalMs))})` : ''}`,
      ]);
  }
</script>

<div class="facts">
  <dl>
    {#each figures as [label, value] (label)}
      <div>
        <dt class="muted">{label}</dt>
        <dd>{value}</dd>
      </div>
    {/each}
  </dl>
  {#if time}<div class="split"><SplitBar {time} /><Legend entries={splitInWords(time)} /></div>{/if}
</div>

<style>
  .facts,
  dl {
    display: flex;
    flex-wrap: wrap;
    align-items: end;
    gap: 6px 24px;
    margin: 0;
  }
  .facts {
    flex: none;
    padding: 8px 10px;
    border-bottom: 1px solid var(--line);
    font-variant-numeric: tabular-nums;
    overflow-wrap: anywhere;
  }
  dt {
    font-size: 12px;
  }
  dd {
    margin: 0;
    font-size: 15px;
  }
  .split {
    display: grid;
    flex: 1 1 320px;
    gap: 4px;
    max-width: 640px;
    margin-left: auto;
  }
</style>
