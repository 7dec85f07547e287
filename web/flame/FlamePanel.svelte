<script lang="ts">
  import { formatShare, formatValue, plural, shareOf } from '../../server/contract/format.ts';
  import { drillDownNames, pickQuery } from '../../server/contract/query.ts';
  import type { Graph } from '../../server/contract/schemas/views.ts';
  import Message from '../controls/Message.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/api.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { toggleSelected } from '../state/selection.ts';
  import Breadcrumb from './Breadcrumb.svelte';
  import { colourOf } from './colours.ts';
  import { drillTarget } from './drill-path.ts';
  import FlameChart from './FlameChart.svelte';
  import FrameDetails from './FrameDetails.svelte';

  const remote = new Remote<Graph>(() =>
    apiUrl('graph', pickQuery(address.query, [...drillDownNames, 'search', 'selected'])),
  );
  const graph = $derived(remote.value);
  const frames = $derived(
    graph?.frames.map((frame) => ({
      ...frame,
      method: graph.methods[frame.method],
      colour: colourOf(graph.methods[frame.method]),
    })) ?? [],
  );
  const pathShown = $derived(graph?.breadcrumb.map(({ step }) => step).join());

  let body: HTMLElement;
  $effect(() => {
    if (pathShown !== undefined) body.scrollTop = 0;
  });
</script>

<section class="panel" aria-label="Flame graph" aria-busy={remote.isLoading}>
  <div class="panel-head">
    <Breadcrumb breadcrumb={graph?.breadcrumb ?? []} />
    {#if graph?.matches}
      <span class="matches" role="status">
        {plural(graph.matches.methodCount, 'method')} found: {formatShare(
          shareOf(graph.matches.inclusive, graph.total),
        )} of the profile
      </span>
    {:else if graph}
      <span class="muted">{formatValue(graph.frames[0].inclusive, graph.unit)}</span>
    {/if}
  </div>
  {#each graph?.notices ?? [] as notice (notice)}<p class="notice" role="status">{notice}</p>{/each}
  <div class="panel-body" bind:this={body}>
    <RemoteContent {remote}>
      {#snippet children(loaded)}
        {#if loaded.total > 0}
          <FlameChart
            {frames}
            ondrill={(index) => address.change({ path: drillTarget(loaded, index) })}
            onselect={(index) => toggleSelected(frames[index].method)}
          >
            {#snippet tooltip(index)}<FrameDetails graph={loaded} {index} />{/snippet}
          </FlameChart>
        {:else}
          <Message title="Nothing to show"><p>No samples were recorded, or none pass the filters.</p></Message>
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
</section>

<style>
  .panel-body {
    scrollbar-gutter: stable;
  }
  .matches {
    padding: 2px 8px;
    border-radius: 4px;
    background: var(--mark-wash);
    white-space: nowrap;
  }
</style>
