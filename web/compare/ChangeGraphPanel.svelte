<script lang="ts">
  import { formatChange, formatRatio, formatScaled } from '../../server/contract/format-change.ts';
  import type { Query } from '../../server/contract/query.ts';
  import type { ChangeGraph } from '../../server/contract/schemas/comparison.ts';
  import Message from '../controls/Message.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import Segments from '../controls/Segments.svelte';
  import Breadcrumb from '../flame/Breadcrumb.svelte';
  import DirectionControl from '../flame/DirectionControl.svelte';
  import { drillTarget } from '../flame/drill-path.ts';
  import FlameChart from '../flame/FlameChart.svelte';
  import FrameTitle from '../flame/FrameTitle.svelte';
  import { toggleSelected } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { changeGraphUrl } from '../state/first-screen.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { changeColour } from './change-colour.ts';
  import { sideNames } from './sides.ts';

  /** The unit of work that both sides have, if any. */
  let { unit }: { unit?: 'request' | 'operation' } = $props();

  const remote = new Remote(() => changeGraphUrl(address.query));

  const sides = $derived(sideNames(address.query));
  const scales = $derived.by(() => {
    const offered: [Query['scale'], string, string?][] = [
      ['absolute', 'Absolute'],
      ['shares', 'Shares', "Of each side's total"],
    ];
    if (unit) offered.unshift(['auto', `Per ${unit}`, `Divided by each side's number of ${unit}s`]);
    return offered;
  });
  const scale = $derived.by(() => {
    const shown = remote.value?.scale ?? address.query.scale;
    return shown === 'absolute' || shown === 'shares' ? shown : unit ? 'auto' : 'absolute';
  });

  function figuresOf(graph: ChangeGraph, index: number): [string, string][] {
    const { before, after, noise } = graph.frames[index];
    const ratio =
      before && after ? formatRatio(before, after) : (after ? sides.onlyAfter : sides.onlyBefore).toLowerCase();
    return [
      [sides.before, formatScaled(before, graph)],
      [sides.after, formatScaled(after, graph)],
      ['Change', `${formatChange(before, after, graph)} (${ratio})`],
      ['Noise', `±${formatScaled(noise, graph)}`],
    ];
  }
</script>

<section class="panel" aria-label="Differential flame graph" aria-busy={remote.isLoading}>
  <div class="panel-head">
    <Segments
      label="Scale"
      value={scale}
      options={scales}
      onchoose={(chosen) => address.change({ scale: chosen === 'absolute' && !unit ? 'auto' : chosen })}
    />
    <span class="spacer"></span>
    <DirectionControl />
  </div>
  <div class="panel-head"><Breadcrumb breadcrumb={remote.value?.breadcrumb ?? []} isLoading={remote.isLoading} /></div>
  {#each remote.value?.notices ?? [] as notice, index (index)}<p class="notice" role="status">{notice}</p>{/each}
  <div class="panel-body">
    <RemoteContent {remote}>
      {#snippet children(graph)}
        {const frames = $derived(
          graph.frames.map(({ parent, method, before, after, noise }) => ({
            parent,
            method: graph.methods[method],
            inclusive: before + after,
            colour: changeColour({ before, after, noise }) ?? 'var(--same)',
          })),
        )}
        {#if frames[0].inclusive > 0}
          <FlameChart
            {frames}
            marked={graph.frames.flatMap(({ marked }, index) => (marked ? index : []))}
            ondrill={(index) => address.change({ path: drillTarget(graph, index) })}
            onselect={(index) => toggleSelected(frames[index].method)}
          >
            {#snippet tooltip(index)}<FrameTitle
                method={frames[index].method}
                figures={figuresOf(graph, index)}
              />{/snippet}
          </FlameChart>
        {:else}
          <Message title="Nothing to compare"><p>Neither side has samples that pass the filters.</p></Message>
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
  <p class="panel-foot">
    {sides.onlyBefore} <i></i>
    {sides.onlyAfter}. Grey is within the noise. A frame is as wide as both sides together.
  </p>
</section>

<style>
  .panel-body {
    scrollbar-gutter: stable;
  }
  i {
    display: inline-block;
    width: 110px;
    height: 9px;
    border-radius: 2px;
    background: linear-gradient(to right in oklab, var(--shrank), var(--same), var(--grew));
  }
</style>
