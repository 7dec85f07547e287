<script lang="ts">
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  let { snapshot }: { snapshot: string } = $props();

  const launch = new Remote(() => (snapshot.endsWith('.nettrace') ? apiUrl('launch', { snapshot }) : undefined));
</script>

{#if launch.value?.processes.length}
  <select
    aria-label="Process"
    title="The processes of this launch"
    value={snapshot}
    onchange={(event) => address.change(freshQuery({ snapshot: event.currentTarget.value }))}
  >
    {#each launch.value.processes as { path, name } (path)}<option value={path}>Process: {name}</option>{/each}
  </select>
{/if}

<style>
  select {
    max-width: 280px;
  }
</style>
