<script lang="ts">
  import { describeRequests } from '../../server/contract/filters.ts';
  import { splitMerged } from '../../server/contract/merged.ts';
  import { isOfHeap } from '../../server/contract/metric-labels.ts';
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import { parseRequestKey } from '../../server/contract/request-keys.ts';
  import DownloadLink from '../controls/DownloadLink.svelte';
  import Menu from '../controls/Menu.svelte';
  import Message from '../controls/Message.svelte';
  import OnDemand from '../controls/OnDemand.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import Toolbar from '../filters/Toolbar.svelte';
  import TakeAnother from '../heap/TakeAnother.svelte';
  import TopBar from '../shell/TopBar.svelte';
  import Shortcuts from '../snapshot/Shortcuts.svelte';
  import SelectionBar from '../snapshot/SelectionBar.svelte';
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import TimeStrip from '../timeline/TimeStrip.svelte';
  import ChangeGraphPanel from './ChangeGraphPanel.svelte';
  import ChangeTablePanel from './ChangeTablePanel.svelte';
  import JudgementPanel from './JudgementPanel.svelte';
  import RouteChangesPanel from './RouteChangesPanel.svelte';
  import SideLabel from './SideLabel.svelte';

  let { snapshot, base }: { snapshot: string; base: string } = $props();

  const summary = new Remote(() => apiUrl('summary', { snapshot, process: address.query.process }));
  const baseSummary = new Remote(() => apiUrl('summary', { snapshot: base, process: address.query.process }));
  const hasRequests = $derived(!!summary.value?.hasRequests && !!baseSummary.value?.hasRequests);
  const { request, baseRequest } = $derived(address.query);
  const overview = new Remote(() =>
    apiUrl(
      'compare/overview',
      pickQuery(address.query, [...filterNames, 'base', 'baseRequest', 'scale', 'selected', 'group']),
    ),
  );
  const selected = $derived(
    Object.entries(overview.value?.methods ?? {}).find(([key]) => key === address.query.selected)?.[1],
  );
  // A link from one snapshot has that snapshot's key, which no row or frame here has.
  $effect(() => {
    if (selected && selected.key !== address.query.selected)
      address.change({ selected: selected.key }, { replace: true, keepProblems: true });
  });

  const comparesHeaps = $derived(isOfHeap(overview.value?.metricInfo) && !!baseSummary.value?.hasHeap);
  const unit = $derived(
    summary.value?.hasMeasuredIterations && baseSummary.value?.hasMeasuredIterations
      ? 'operation'
      : hasRequests
        ? 'request'
        : undefined,
  );
  // Runs have neither threads nor moments in common.
  const isOfOneRun = $derived(splitMerged(snapshot).length === 1);
  const inferred = $derived(!!overview.value?.inferred);

  /** The length of the folder prefix that both paths share. The header leaves it out to save room. */
  const commonPrefixLength = $derived(
    splitMerged(snapshot)[0]
      .split('')
      .findLastIndex((letter, index) => letter === '/' && base.startsWith(snapshot.slice(0, index + 1))) + 1,
  );

  const swap = (): void =>
    address.change({
      snapshot: base,
      base: snapshot,
      version: address.query.baseVersion,
      baseVersion: address.query.version,
      thread: overview.value?.baseThreads ?? [],
      ...(baseRequest && { request: baseRequest, baseRequest: request }),
    });
</script>

<TopBar title="Comparison">
  {#snippet details()}
    {#if base === snapshot && baseRequest}
      within <QueryLink to={freshQuery({ snapshot })} title={snapshot}>{snapshot.slice(commonPrefixLength)}</QueryLink>
    {:else}
      before <SideLabel path={base} skipped={commonPrefixLength} summary={baseSummary.value} />, after
      <SideLabel path={snapshot} skipped={commonPrefixLength} summary={summary.value} />
    {/if}
  {/snippet}
  {#snippet actions()}
    {#if !comparesHeaps && isOfOneRun}
      <Menu label="Threads">
        <div class="view threads">
          <OnDemand load={() => import('../threads/ThreadsView.svelte')} props={{ inferred }} />
        </div>
      </Menu>
    {:else if comparesHeaps && summary.value}
      <TakeAnother {snapshot} process={summary.value.description} />
    {/if}
    <Menu label="Export">
      <h2>This table</h2>
      <DownloadLink href={apiUrl('compare/export', address.query, { format: 'csv' })}>Every row (CSV)</DownloadLink>
      <DownloadLink href={apiUrl('compare/export', address.query, { format: 'markdown' })}>
        The first rows (Markdown)
      </DownloadLink>
    </Menu>
    <button onclick={swap}>Swap</button>
    <Shortcuts {selected} />
  {/snippet}
</TopBar>

<main class="workbench">
  {#each address.problems as problem (problem)}<p class="notice">{problem}</p>{/each}
  {#if baseRequest}
    <p class="sides">
      <b>{request ? describeRequests(request) : 'Everything'}</b>, compared with
      <b>{describeRequests(baseRequest).replace(/^./, (letter) => letter.toLowerCase())}</b>.
      <QueryLink
        to={{
          base: '',

          path: [],
          selected: '',
          view: 'requests',
          request: parseRequestKey(request).route,
        }}
      >
        Back to the route
      </QueryLink>
    </p>
  {/if}
  {#if overview.problem?.code === 'usage'}
    <Message title="These cannot be compared" role="alert">
      <p>{overview.problem.message}</p>
      <QueryLink to={freshQuery()}>All snapshots</QueryLink>
    </Message>
  {:else}
    {#if !baseRequest}<JudgementPanel memoryChange={overview.value?.memoryChange} />{/if}
    {#if summary.value?.hasTimes && isOfOneRun}<TimeStrip
        {inferred}
        metric={overview.value?.metricInfo}
        mark={summary.value.description.mark}
      />{/if}
    <Toolbar summary={summary.value} overview={overview.value} />
    {#if hasRequests && base !== snapshot}<RouteChangesPanel />{/if}
    <div class="columns">
      <div class="column">
        {#if comparesHeaps && address.query.view === 'why'}
          <div class="panel">
            <div class="panel-head"><QueryLink to={{ view: 'flame' }}>Back to the graph</QueryLink></div>
            <OnDemand
              load={() => import('../heap/WhyAlive.svelte')}
              props={{ selected: selected && (selected.isGroup ? selected.key : selected.name) }}
            />
          </div>
        {:else}
          <ChangeGraphPanel {unit} />
        {/if}
        {#if selected}<SelectionBar method={selected} isOfHeap={comparesHeaps} />{/if}
      </div>
      <div class="column"><ChangeTablePanel {selected} /></div>
    </div>
  {/if}
</main>

<style>
  .sides {
    padding: 2px 4px;
    overflow-wrap: anywhere;
  }
  b {
    font-weight: 600;
  }
  .threads {
    flex: none;
    width: min(540px, 100vw - 32px);
    height: 340px;
  }
  .columns {
    grid-template-columns: minmax(0, 1fr) clamp(500px, 44%, 840px);
  }
</style>
