<script lang="ts" module>
  let dismissed = $state.raw<string[]>([]);
</script>

<script lang="ts">
  import QueryLink from '../controls/QueryLink.svelte';
  import { freshQuery } from '../state/address.svelte.ts';

  let { paths }: { paths: string[] } = $props();
</script>

{#each paths.filter((path) => !dismissed.includes(path)) as path (path)}
  <p class="notice" role="status">
    A dotflame that was killed left a recording, which is now in the list:
    <QueryLink to={freshQuery({ snapshot: path })}>{path}</QueryLink>.
    <button class="plain link" onclick={() => (dismissed = [...dismissed, path])}>Dismiss</button>
  </p>
{/each}
