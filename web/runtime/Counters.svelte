<script lang="ts">
  import { formatCount, plural } from '../../server/contract/format.ts';
  import type { Series } from '../../server/contract/schemas/insights.ts';
  import { formatAmount, sortCounters } from './counters.ts';
  import Figures from './Figures.svelte';
  import LineChart from './LineChart.svelte';

  let { counters, startMs, endMs }: { counters: Series[]; startMs: number; endMs: number } = $props();

  const chartsAtFirst = 4;
  const chartsPerRequest = 24;
  let chartCount = $state(chartsAtFirst);
  let search = $state('');
  const { changing, constant } = $derived(
    sortCounters(counters.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()))),
  );
  const hiddenCount = $derived(changing.length - chartCount);
</script>

{#if counters.length > chartsAtFirst}
  <input
    type="search"
    aria-label="Filter the counters"
    placeholder="Filter {plural(counters.length, 'counter')}"
    bind:value={search}
  />
{/if}
{#if changing.length}
  <div class="charts">
    {#each changing.slice(0, chartCount) as series, index (index)}<LineChart {series} {startMs} {endMs} />{/each}
  </div>
{:else if !constant.length}
  <p class="muted">No counter matches this filter.</p>
{/if}
{#if hiddenCount > 0}
  <button onclick={() => (chartCount += chartsPerRequest)}>
    Show {hiddenCount > chartsPerRequest ? `${chartsPerRequest} of ` : ''}{formatCount(hiddenCount)} more
  </button>
{/if}
{#if constant.length}
  <details open={!!search || !changing.length}>
    <summary>{plural(constant.length, 'counter')} that did not change</summary>
    <Figures figures={constant.map(({ name, unit, values }) => [name, formatAmount(values[0], unit)])} />
  </details>
{/if}

<style>
  input,
  button {
    align-self: start;
  }
  .charts {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(290px, 100%), 1fr));
    gap: 16px 32px;
  }
  details {
    max-width: 480px;
  }
  summary {
    padding: 4px 0;
    cursor: pointer;
  }
</style>
