<script lang="ts">
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import QueryLink from '../controls/QueryLink.svelte';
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

<tr aria-busy={remote.isLoading}>
  <td class="notes">
    <QueryLink to={{ view: 'flame', thread: [id], state: 'all', path: [] }}>Flame graph of this thread</QueryLink>
    {#if remote.value?.hasOverlaps}<p class="muted">These overlap in time. One is drawn at each moment.</p>{/if}
    {#if remote.value?.isCut}<p class="muted">
        The narrowest or deepest frames are left out. Zoom in or focus for more.
      </p>{/if}
  </td>
  <td>
    <RemoteContent {remote}>
      {#snippet children(stacks)}
        {#each stacks.notices as notice (notice)}<p class="notice" role="status">{notice}</p>{/each}
        {#if stacks.frames.length}
          <StackChart {stacks} {name} {onzoom} />
        {:else}
          <p class="muted">This thread has no stacks here.</p>
        {/if}
      {/snippet}
    </RemoteContent>
  </td>
</tr>

<style>
  tr:hover {
    background: none;
  }
  td {
    height: auto;
    padding-bottom: 6px;
    border-bottom: 1px solid var(--line);
    font-size: 12px;
    vertical-align: top;
    white-space: normal;
  }
  .notes {
    padding-left: 25px;
  }
  .notes :global(a) {
    line-height: 24px;
  }
</style>
