<script lang="ts">
  import { frameNoun, groupLabels } from '../../server/contract/metric-labels.ts';
  import { drillDownNames, pickQuery } from '../../server/contract/query.ts';
  import QueryInput from '../controls/QueryInput.svelte';
  import Segments from '../controls/Segments.svelte';
  import DirectionControl from '../flame/DirectionControl.svelte';
  import FlameTab from '../flame/FlameTab.svelte';
  import HotspotPanel from '../hotspots/HotspotPanel.svelte';
  import logo from '../shell/logo.svg';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  let { filters, warnings }: { filters: string[]; warnings: string[] } = $props();

  const graph = new Remote(() => apiUrl('graph', pickQuery(address.query, drillDownNames)));
  const noun = $derived(frameNoun(graph.value?.metricInfo));
  const selected = $derived(graph.value?.methods.find(({ key }) => key === address.query.selected));
</script>

<main class="workbench">
  <header>
    <img src={logo} alt="dotflame" title="Exported from dotflame" width="18" height="18" />
    <h1 class="truncate">{address.query.snapshot}</h1>
    <span class="muted truncate spacer" title={filters.join('\n')}>{filters.join(' · ')}</span>
    <QueryInput name="search" label="Search {noun}s" placeholder="Search {noun}s" width="200px" offersRegex />
    <DirectionControl />
    <Segments
      label="Group hotspots"
      value={address.query.group}
      options={groupLabels(graph.value?.metricInfo)}
      onchoose={(group) => address.change({ group, selected: '' })}
    />
  </header>
  {#each warnings as warning, index (index)}<p class="notice">{warning}</p>{/each}
  <div class="columns">
    <div class="column">
      <div class="panel"><FlameTab /></div>
    </div>
    <div class="column">
      <HotspotPanel table="exclusive" {selected} />
      <HotspotPanel table="inclusive" {selected} />
    </div>
  </div>
</main>

<style>
  header {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px 8px;
  }
  @media (width < 1000px) {
    .spacer {
      flex-basis: 50%;
      white-space: normal;
    }
  }
</style>
