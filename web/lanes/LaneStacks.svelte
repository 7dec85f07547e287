<script lang="ts">
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import type { Stretch } from './drag-across.ts';
  import StackChart from './StackChart.svelte';

  interface Props {
    id: string;
    name: string;
    pixels: number;
    onzoom: (stretch: Stretch) => void;
  }
  let { id, name, pixels, onzoom }: Props = $props();

  const remote = new Remote(() =>
    apiUrl(
      'lanes/stacks',
      { ...pickQuery(address.query, [...filterNames, 'search', 'regex', 'selected', 'group']), state: undefined },
      { id, columns: pixels },
    ),
  );
</script>

<div aria-busy={remote.isLoading}>
  <RemoteContent {remote}>
    {#snippet children(stacks)}
      {#each stacks.notices as notice (notice)}<p class="notice" role="status">{notice}</p>{/each}
      {#if stacks.frames.length}
        <StackChart {stacks} {name} {onzoom} />
      {:else}
        <p class="muted">This thread has no stacks here.</p>
      {/if}
      {#if stacks.hasOverlaps}<p class="muted">Some of these overlap in time. One is drawn at each moment.</p>{/if}
      {#if stacks.isCut}<p class="muted">
          The narrowest and deepest frames are left out. Zoom in or focus for more.
        </p>{/if}
    {/snippet}
  </RemoteContent>
</div>

<style>
  div {
    padding-bottom: 6px;
  }
  p {
    font-size: 12px;
    line-height: 24px;
  }
</style>
