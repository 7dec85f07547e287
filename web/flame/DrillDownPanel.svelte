<script lang="ts" generics="Result extends Graph">
  import type { Snippet } from 'svelte';
  import { formatShare, formatValue, plural, shareOf } from '../../server/contract/format.ts';
  import { frameNoun, measureLabel } from '../../server/contract/metric-labels.ts';
  import type { Graph } from '../../server/contract/schemas/views.ts';
  import Message from '../controls/Message.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { scrollToTopOn } from '../controls/scroll-to-top.svelte.ts';
  import { address } from '../state/address.svelte.ts';
  import type { Remote } from '../state/remote.svelte.ts';
  import Breadcrumb from './Breadcrumb.svelte';

  interface Props {
    label: string;
    remote: Remote<Result>;
    /** What the search found, where the graph does not say. */
    marks?: Pick<Graph, 'matches' | 'notices'>;
    isMarking?: boolean;
    controls?: Snippet;
    children: Snippet<[Result]>;
  }
  let { label, remote, marks, isMarking = false, controls, children: content }: Props = $props();

  const graph = $derived(remote.value);
  const matches = $derived((marks ?? graph)?.matches);
  const pathShown = $derived(graph?.breadcrumb.map(({ step }) => step).join());

  function describeMatches(
    { breadcrumb, frames, metricInfo }: Graph,
    { methodCount, inDrillDown }: NonNullable<Graph['matches']>,
  ): string {
    const share = formatShare(shareOf(inDrillDown.inclusive, frames[0].inclusive));
    const outside = methodCount - inDrillDown.methodCount;
    return `${plural(inDrillDown.methodCount, frameNoun(metricInfo))} found: ${share} of ${breadcrumb.length ? 'this drill-down' : 'the profile'}${outside ? `; ${outside} more outside it` : ''}`;
  }
</script>

<section class="view" aria-label={label} aria-busy={remote.isLoading || isMarking}>
  <div class="panel-head">
    <Breadcrumb breadcrumb={graph?.breadcrumb ?? []} isLoading={remote.isLoading} />
    {@render controls?.()}
    {#if graph && matches}
      <span class="matches" role="status">{describeMatches(graph, matches)}</span>
    {:else if graph}
      <span class="muted">
        {measureLabel(graph.metricInfo, address.query.state)}: {formatValue(
          graph.frames[0].inclusive,
          graph.unit,
        )}{graph.breadcrumb.length
          ? `, ${formatShare(shareOf(graph.frames[0].inclusive, graph.total))} of ${formatValue(graph.total, graph.unit)}`
          : ''}
      </span>
    {/if}
  </div>
  {#each [...(graph?.notices ?? []), ...(marks?.notices ?? [])] as notice (notice)}<p class="notice" role="status">
      {notice}
    </p>{/each}
  <div class="panel-body" {@attach scrollToTopOn(() => pathShown)}>
    <RemoteContent {remote}>
      {#snippet children(loaded)}
        {#if loaded.total > 0}
          {@render content(loaded)}
        {:else if loaded.metricInfo.hasStates && address.query.state !== 'all'}
          <Message title="Nothing to show">
            <p>No time here is {address.query.state}.</p>
            <button onclick={() => address.change({ state: 'all' })}>Show all states</button>
          </Message>
        {:else}
          <Message title="Nothing to show"><p>No samples were recorded, or none pass the filters.</p></Message>
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
</section>

<style>
  .panel-head {
    min-height: 32px;
  }
  .panel-body {
    scrollbar-gutter: stable;
  }
  .matches {
    padding: 2px 8px;
    border-radius: 4px;
    background: var(--mark-wash);
  }
</style>
