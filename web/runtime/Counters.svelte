<script lang="ts">
  import { formatCount, plural } from '../../server/contract/format.ts';
  import type { Series } from '../../server/contract/schemas/counters.ts';
  import { formatAmount } from '../../server/contract/series.ts';
  import Charts from './Charts.svelte';
  import { sortCounters } from './counters.ts';
  import Figures from './Figures.svelte';
  import type { TimeSpan } from './time-axis.ts';

  let { counters, ...span }: { counters: Series[] } & TimeSpan = $props();

  const chartsAtFirst = 8;
  const chartsPerRequest = 24;
  let chartCount = $state(chartsAtFirst);
  let search = $state('');
  const { changing, constant } = $derived(
    sortCounters(
      counters.filter(({ name, provider }) =>
        `${provider} ${name}`.toLowerCase().includes(search.trim().toLowerCase()),
      ),
    ),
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
  <Charts all={changing.slice(0, chartCount)} {...span} />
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
    <Figures figures={constant.map((series) => [series.name, formatAmount(series.values[0], series)])} />
  </details>
{/if}

<style>
  input,
  button {
    align-self: start;
  }
  details {
    max-width: 720px;
    overflow-wrap: anywhere;
  }
  summary {
    padding: 4px 0;
    cursor: pointer;
  }
</style>
