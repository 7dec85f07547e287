<script lang="ts">
  import { formatBytes, formatShare, plural, shareOf } from '../../server/contract/format.ts';
  import { parseQuery } from '../../server/contract/query.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  const remote = new Remote(() => apiUrl('heap', { snapshot: address.query.snapshot }, { offset: 0, limit: 0 }));
</script>

{#if remote.value}
  {const { bytes, objects, unreachableBytes, unreachableQuery, isEstimate } = $derived(remote.value)}
  {const { snapshot, version } = $derived(address.query)}
  <span class="muted">
    {isEstimate ? 'About' : ''}
    {formatBytes(bytes)} in {plural(objects, 'object')}{#if unreachableBytes}, of which
      <QueryLink
        to={{ ...parseQuery(new URLSearchParams(unreachableQuery)), snapshot, version }}
        title="No root reaches these objects, so no type retains them"
      >
        {formatBytes(unreachableBytes)} unreachable ({formatShare(shareOf(unreachableBytes, bytes))})
      </QueryLink>{/if}
  </span>
{/if}
