<script lang="ts">
  import type { Series } from '../../server/contract/schemas/counters.ts';
  import LineChart from './LineChart.svelte';
  import type { TimeSpan } from './time-axis.ts';

  let { all, ...span }: { all: Series[] } & TimeSpan = $props();
</script>

<div>
  {#each all as series, index (index)}<LineChart {series} {...span} />{/each}
</div>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(290px, 100%), 1fr));
    gap: 16px 32px;
  }
</style>
