<script lang="ts">
  import { isOfHeap } from '../../server/contract/metric-labels.ts';
  import { filterNames, formatQuery, parseQuery, pickQuery } from '../../server/contract/query.ts';
  import OnDemand from '../controls/OnDemand.svelte';
  import Toolbar from '../filters/Toolbar.svelte';
  import TakeAnother from '../heap/TakeAnother.svelte';
  import HotspotPanel from '../hotspots/HotspotPanel.svelte';
  import TopBar from '../shell/TopBar.svelte';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import TimeStrip from '../timeline/TimeStrip.svelte';
  import ExportMenu from './ExportMenu.svelte';
  import Facts from './Facts.svelte';
  import Findings from './Findings.svelte';
  import SelectionBar from './SelectionBar.svelte';
  import Shortcuts from './Shortcuts.svelte';
  import TabBar from './TabBar.svelte';
  import { tabs } from './tabs.ts';
  import UnknownTime from './UnknownTime.svelte';

  let { snapshot }: { snapshot: string } = $props();

  const process = $derived(address.query.process);
  const remoteSummary = new Remote(() => apiUrl('summary', { snapshot, process }));
  const remoteOverview = new Remote(() =>
    apiUrl('overview', pickQuery(address.query, [...filterNames, 'selected', 'group'])),
  );
  const findings = new Remote(() => apiUrl('findings', { snapshot, process }));
  const summary = $derived(remoteSummary.value);
  const overview = $derived(remoteOverview.value);
  const selected = $derived(
    Object.entries(overview?.methods ?? {}).find(([key]) => key === address.query.selected)?.[1],
  );

  // The page adds the version to its URL, so one without it was typed or comes from the list, and chose nothing yet.
  // The query cannot tell whether the default state was asked for.
  let mayChooseOpening = !address.query.version && !new URLSearchParams(location.search).has('state');
  $effect(() => {
    if (!summary || !mayChooseOpening) return;
    mayChooseOpening = false;
    const { query } = address;
    if (!formatQuery({ ...query, snapshot: '', version: '' }) && summary.opening)
      address.change(
        { ...parseQuery(new URLSearchParams(summary.opening)), snapshot, version: query.version },
        { replace: true, keepProblems: true },
      );
  });

  // A trace with nothing to draw shows what it does have.
  const needsStacks = $derived(!tabs.find(({ id }) => id === address.query.view)?.needsNoStacks);
  const tabId = $derived(
    needsStacks && summary?.hasRuntimeEvents && !summary.metrics.length ? 'runtime' : address.query.view,
  );
  const tab = $derived(tabs.find(({ id }) => id === tabId) ?? tabs[0]);
  const path = $derived(tab.hasDrillDown ? address.query.path : []);
</script>

{#if summary?.description.format === 'case'}
  <OnDemand load={() => import('../case/CasePage.svelte')} props={{ snapshot }} />
{:else}
  <TopBar title={snapshot}>
    {#snippet details()}{#if summary}<Facts {summary} />{/if}{/snippet}
    {#snippet actions()}
      {#if summary?.hasHeap}<TakeAnother {snapshot} process={summary.description} />{/if}
      <ExportMenu shown={{ ...address.query, path, ...(tab.isWide && { exclusiveFilter: '', inclusiveFilter: '' }) }} />
      <Shortcuts {selected} />
    {/snippet}
  </TopBar>

  <main class="workbench">
    {#each address.problems as problem (problem)}<p class="notice">{problem}</p>{/each}
    {#if tab.id !== tabId}<p class="notice">
        "{tabId}" is not a valid view: use one of {tabs.map(({ id }) => id).join(', ')}.
      </p>{/if}
    {#if summary}<Findings
        {snapshot}
        remote={findings}
        warnings={summary.warnings.flatMap(({ code, message }) => (code === 'one-process' ? [] : message))}
        ledger={findings.value?.ledger}
      />{/if}
    {#if summary?.hasTimes}<TimeStrip metric={overview?.metricInfo} mark={summary.description.mark} />{/if}
    {#if summary?.description.payloadType !== 'counters' || address.query.range}<Toolbar
        {summary}
        {overview}
        {tab}
      />{/if}
    <div class={['columns', tab.isWide && 'single']}>
      <div class="column">
        <div class="panel">
          {#if summary?.metrics.length !== 0 || summary.hasEvents}<TabBar current={tab} {summary} />{/if}
          <tab.Content />
          {#if overview?.metricInfo.hasStates && !tab.isWide}<UnknownTime
              leftOut={overview.unknown}
              unit={overview.timeUnit}
            />{/if}
        </div>
        {#if selected}<SelectionBar method={selected} isOfHeap={isOfHeap(overview?.metricInfo)} />{/if}
      </div>
      {#if !tab.isWide}
        <div class="column">
          <HotspotPanel table="exclusive" {path} {selected} />
          <HotspotPanel table="inclusive" {path} {selected} />
        </div>
      {/if}
    </div>
  </main>
{/if}
