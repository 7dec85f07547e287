<script lang="ts">
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import type { Overview } from '../../server/contract/schemas/insights.ts';
  import type { Summary } from '../../server/contract/schemas/summary.ts';
  import CallersView from '../callers/CallersView.svelte';
  import HistoryView from '../compare/HistoryView.svelte';
  import Toolbar from '../filters/Toolbar.svelte';
  import FlameView from '../flame/FlameView.svelte';
  import HotspotPanel from '../hotspots/HotspotPanel.svelte';
  import RuntimeView from '../runtime/RuntimeView.svelte';
  import TopBar from '../shell/TopBar.svelte';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/api.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import ThreadsView from '../threads/ThreadsView.svelte';
  import TimeStrip from '../timeline/TimeStrip.svelte';
  import TreeView from '../tree/TreeView.svelte';
  import ExportMenu from './ExportMenu.svelte';
  import Facts from './Facts.svelte';
  import Findings from './Findings.svelte';
  import SelectionBar from './SelectionBar.svelte';
  import Shortcuts from './Shortcuts.svelte';
  import ViewTabs from './ViewTabs.svelte';

  let { snapshot }: { snapshot: string } = $props();

  const remoteSummary = new Remote<Summary>(() => apiUrl('summary', { snapshot }));
  const remoteOverview = new Remote<Overview>(() =>
    apiUrl('overview', pickQuery(address.query, [...filterNames, 'selected'])),
  );
  const summary = $derived(remoteSummary.value);
  const overview = $derived(remoteOverview.value);
  const selected = $derived(Object.values(overview?.methods ?? {}).find(({ key }) => key === address.query.selected));
  const isMostlyBlocked = $derived(
    address.query.state === 'running' &&
      overview?.metric === 'time' &&
      overview.states.blocked > 3 * overview.states.running,
  );

  // A trace with nothing to draw opens on what it does have.
  const view = $derived(summary?.hasRuntimeEvents && !summary.metrics.length ? 'runtime' : address.query.view);
  const View = $derived(
    {
      flame: FlameView,
      tree: TreeView,
      callers: CallersView,
      threads: ThreadsView,
      runtime: RuntimeView,
      history: HistoryView,
    }[view],
  );
</script>

<TopBar title={snapshot}>
  {#snippet details()}{#if summary}<Facts {summary} />{/if}{/snippet}
  {#snippet actions()}
    <ExportMenu />
    <Shortcuts {selected} />
  {/snippet}
</TopBar>

<main class="workbench">
  {#each address.problems as problem (problem)}<p class="notice">{problem}</p>{/each}
  {#if summary}<Findings {snapshot} warnings={summary.warnings} {isMostlyBlocked} />{/if}
  {#if summary?.hasTimes}<TimeStrip metric={overview?.metric ?? 'time'} />{/if}
  <Toolbar {summary} {overview} />
  <div class={['columns', view === 'runtime' && 'single']}>
    <div class="column">
      <div class="panel">
        {#if summary?.metrics.length !== 0}<ViewTabs
            {view}
            hasRuntimeEvents={summary?.hasRuntimeEvents ?? false}
          />{/if}
        <View />
      </div>
      {#if selected}<SelectionBar method={selected} />{/if}
    </div>
    {#if view !== 'runtime'}
      <div class="column">
        <HotspotPanel table="exclusive" />
        <HotspotPanel table="inclusive" />
      </div>
    {/if}
  </div>
</main>
