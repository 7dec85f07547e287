<script lang="ts">
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import type { Overview } from '../../server/contract/schemas/insights.ts';
  import type { Summary } from '../../server/contract/schemas/summary.ts';
  import Menu from '../controls/Menu.svelte';
  import ViewLink from '../controls/ViewLink.svelte';
  import Toolbar from '../filters/Toolbar.svelte';
  import TopBar from '../shell/TopBar.svelte';
  import Shortcuts from '../snapshot/Shortcuts.svelte';
  import SelectionBar from '../snapshot/SelectionBar.svelte';
  import { address, freshView } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/api.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import ThreadsView from '../threads/ThreadsView.svelte';
  import TimeStrip from '../timeline/TimeStrip.svelte';
  import ChangeGraphView from './ChangeGraphView.svelte';
  import ChangeTableView from './ChangeTableView.svelte';

  let { snapshot, base }: { snapshot: string; base: string } = $props();

  const summary = new Remote<Summary>(() => apiUrl('summary', { snapshot }));
  const overview = new Remote<Overview>(() =>
    apiUrl('compare/overview', pickQuery(address.query, [...filterNames, 'base', 'selected'])),
  );
  const selected = $derived(
    Object.values(overview.value?.methods ?? {}).find(({ key }) => key === address.query.selected),
  );

  /** How much of both paths is the same folder, which the header has no room for. */
  const commonFolder = $derived(
    snapshot
      .split('')
      .findLastIndex((letter, index) => letter === '/' && base.startsWith(snapshot.slice(0, index + 1))) + 1,
  );

  const swap = (): void =>
    address.change({
      snapshot: base,
      base: snapshot,
      version: address.query.baseVersion,
      baseVersion: address.query.version,
      thread: [],
    });
</script>

<TopBar title="Comparison">
  {#snippet details()}
    before <ViewLink to={freshView({ snapshot: base })} title={base}>{base.slice(commonFolder)}</ViewLink>, after
    <ViewLink to={freshView({ snapshot })} title={snapshot}>{snapshot.slice(commonFolder)}</ViewLink>
  {/snippet}
  {#snippet actions()}
    <Menu label="Threads" align="right"><div class="view threads"><ThreadsView /></div></Menu>
    <button onclick={swap}>Swap</button>
    <Shortcuts {selected} />
  {/snippet}
</TopBar>

<main class="workbench">
  {#each address.problems as problem (problem)}<p class="notice">{problem}</p>{/each}
  {#if summary.value?.hasTimes}<TimeStrip metric={overview.value?.metric ?? 'time'} />{/if}
  <Toolbar summary={summary.value} overview={overview.value} />
  <div class="columns">
    <div class="column">
      <ChangeGraphView />
      {#if selected}<SelectionBar method={selected} />{/if}
    </div>
    <div class="column"><ChangeTableView /></div>
  </div>
</main>

<style>
  .threads {
    flex: none;
    width: 540px;
    height: 340px;
  }
  .columns {
    grid-template-columns: minmax(0, 1fr) clamp(480px, 44%, 840px);
  }
</style>
