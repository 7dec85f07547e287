<script lang="ts">
  import { frameNoun, groupLabels, isOfHeap } from '../../server/contract/metric-labels.ts';
  import type { Overview } from '../../server/contract/schemas/insights.ts';
  import type { Summary } from '../../server/contract/schemas/summary.ts';
  import { sideNames } from '../compare/sides.ts';
  import QueryInput from '../controls/QueryInput.svelte';
  import Segments from '../controls/Segments.svelte';
  import HeapFacts from '../heap/HeapFacts.svelte';
  import type { Tab } from '../snapshot/tabs.ts';
  import { reshape } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import FilterChips from './FilterChips.svelte';
  import LaunchSelect from './LaunchSelect.svelte';
  import OptionsMenu from './OptionsMenu.svelte';
  import ProcessSelect from './ProcessSelect.svelte';
  import StateControl from './StateControl.svelte';

  /** A comparison has no tabs, and needs every control. */
  let { summary, overview, tab }: { summary?: Summary; overview?: Overview; tab?: Tab } = $props();

  const obeyed = $derived(tab?.obeys);
  const hasTables = $derived(!tab?.isWide);
  const drawsStacks = $derived(hasTables || !!tab?.searches);
  const { snapshot, base, group, path } = $derived(address.query);
  const metrics = $derived(summary?.metrics ?? []);
  const metric = $derived(overview?.metricInfo ?? metrics.at(0));
</script>

<div class="toolbar">
  {#if summary?.processes}<ProcessSelect
      choice={summary.processes}
      unit={summary.description.timeUnit}
    />{:else if tab}<LaunchSelect {snapshot} />{/if}
  {#if drawsStacks && (metrics.length > 1 || metrics.some(({ id, hasStates }) => !hasStates || id !== metric?.id))}
    <select
      aria-label="Metric"
      value={metric?.id}
      onchange={(event) => reshape({ metric: event.currentTarget.value, types: false })}
    >
      {#each metrics as { id, label } (id)}<option value={id}>{label}</option>{/each}
    </select>
  {/if}
  {#if isOfHeap(metric)}
    {#if !base}<HeapFacts />{/if}
  {:else if drawsStacks && metric?.endsInType}
    <Segments
      label="Charge to"
      value={address.query.types}
      options={[
        [false, 'By method'],
        [true, 'By type'],
      ]}
      onchoose={(types) => reshape({ types })}
    />
  {:else if obeyed && !obeyed.includes('state')}
    <span class="muted">{obeyed.includes('thread') ? 'Every state' : 'All threads, in every state'}</span>
  {:else if overview?.metricInfo.hasStates && metrics.length}
    <StateControl {overview} />
    <span class="muted truncate">
      of {base ? `the ${sideNames(address.query).later} side's` : path.length ? 'all' : ''} thread time{path.length
        ? ', without the drill-down'
        : ''}
    </span>
  {/if}
  <span class="spacer"></span>
  {#if !tab || tab.searches}
    <QueryInput
      name="search"
      label="Search {frameNoun(metric)}s"
      placeholder="Search {frameNoun(metric)}s  /"
      width="200px"
      offersRegex
    />
  {/if}
  {#if drawsStacks || obeyed?.includes('mine')}
    <OptionsMenu {summary} groups={hasTables ? groupLabels(metric) : []} onlyOwnership={!drawsStacks} />
  {/if}
</div>
<FilterChips
  methods={overview?.methods ?? {}}
  {obeyed}
  grouping={hasTables && group !== 'method' ? Object.fromEntries(groupLabels(metric))[group] : undefined}
/>

<style>
  .toolbar {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px 8px;
    /* The tabs below must not move when one of them has no controls here. */
    min-height: 26px;
  }
  select {
    min-width: 90px;
  }
  /* The search gives way before a control moves to the next line. */
  .toolbar > :global(.box) {
    flex: 1000 1 120px;
    max-width: 200px;
  }
  @media (width < 1000px) {
    .spacer {
      display: none;
    }
    .toolbar > :global(.box) {
      max-width: none;
    }
  }
</style>
