<script lang="ts">
  import { formatBytes } from '../../server/contract/format.ts';
  import { parseQuery, pickQuery } from '../../server/contract/query.ts';
  import LeftOut from '../controls/LeftOut.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  let { selected }: { selected: string } = $props();

  const shownRecordings = 3;
  const remote = new Remote(
    () => apiUrl('heap/allocations', { ...pickQuery(address.query, ['snapshot', 'mine', 'notMine']), selected }),
    (latest) => (latest?.isPending ? 400 : undefined),
  );
  const sites = $derived(remote.isLoading ? [] : (remote.value?.sites ?? []));
</script>

{#each sites.slice(0, shownRecordings) as { path, query, method, bytes } (path)}
  <p>
    <QueryLink to={{ ...parseQuery(new URLSearchParams(query)), snapshot: path }}>
      {method ? `Made in ${method.label}` : 'Where it is made'}
    </QueryLink>
    <span class="muted">{path.slice(path.lastIndexOf('/') + 1)} allocates about {formatBytes(bytes)} of it</span>
  </p>
{/each}
<LeftOut count={sites.length - shownRecordings} noun="other recording" />

<style>
  p {
    padding: 5px 10px;
    border-bottom: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  span {
    margin-left: 6px;
  }
</style>
