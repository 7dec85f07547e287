<script lang="ts">
  import type { FilterName } from '../../server/contract/filters.ts';
  import { frameNoun, groupLabels, isOfHeap } from '../../server/contract/metric-labels.ts';
  import type { Overview } from '../../server/contract/schemas/insights.ts';
  import type { Summary } from '../../server/contract/schemas/summary.ts';
  import { sideNames } from '../compare/sides.ts';
  import QueryInput from '../controls/QueryInput.svelte';
  import Segments from '../controls/Segments.svelte';
  import HeapFacts from '../heap/HeapFacts.svelte';
  import { reshape } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import FilterChips from './FilterChips.svelte';
  import OptionsMenu from './OptionsMenu.svelte';
  import ProcessSelect from './ProcessSelect.svelte';
  import StateControl from './StateControl.svelte';

  let { summary, overview, obeyed }: { summary?: Summary; overview?: Overview; obeyed?: FilterName[] } = $props();

  const metrics = $derived(summary?.metrics ?? []);
  const metric = $derived(overview?.metricInfo ?? metrics.at(0));
</script>

<div class="toolbar">
  {#if summary?.processes}<ProcessSelect choice={summary.processes} unit={summary.description.timeUnit} />{/if}
  {#if metrics.length > 1 || metrics.some(({ id, hasStates }) => !hasStates || id !== metric?.id)}
    <select
      aria-label="Metric"
      value={metric?.id}
      onchange={(event) => reshape({ metric: event.currentTarget.value, types: false })}
    >
      {#each metrics as { id, label } (id)}<option value={id}>{label}</option>{/each}
    </select>
  {/if}
  {#if isOfHeap(metric)}
    {#if !address.query.base}<HeapFacts />{/if}
  {:else if obeyed && !obeyed.includes('state')}
    <span class="muted">{obeyed.includes('thread') ? 'Every state' : 'All threads, in every state'}</span>
  {:else if overview?.metricInfo.hasStates && metrics.length}
    <StateControl {overview} />
    <span class="muted truncate">
      of {address.query.base ? `the ${sideNames(address.query).later} side's` : address.query.path.length ? 'all' : ''} thread
      time{address.query.path.length ? ', without the drill-down' : ''}
    </span>
  {:else if metric?.endsInType}
    <Segments
      label="Charge to"
      value={address.query.types}
      options={[
        [false, 'By method'],
        [true, 'By type'],
      ]}
      onchoose={(types) => reshape({ types })}
    />
  {/if}
  <span class="spacer"></span>
  <QueryInput
    name="search"
    label="Search {frameNoun(metric)}s"
    placeholder="Search {frameNoun(metric)}s  /"
    width="200px"
    offersRegex
  />
  <select
    aria-label="Group hotspots"
    value={address.query.group}
    onchange={(event) => address.change({ group: event.currentTarget.value as 'method', selected: '' })}
  >
    {#each groupLabels(metric) as [value, label] (value)}<option {value}>{label}</option>{/each}
  </select>
  <OptionsMenu hasMeasuredIterations={summary?.hasMeasuredIterations ?? false} tags={summary?.tags ?? []} />
</div>
<FilterChips methods={overview?.methods ?? {}} {obeyed} />

<style>
  .toolbar {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px 8px;
  }
  select {
    min-width: 90px;
  }
  /* The search gives way before a control moves to the next line. */
  .toolbar > :global(input) {
    flex: 1000 1 120px;
    max-width: 200px;
  }
  @media (width < 1000px) {
    .spacer {
      display: none;
    }
    .toolbar > :global(input) {
      max-width: none;
    }
  }
</style>
