<script lang="ts">
  import DropZone from './list/DropZone.svelte';
  import SnapshotList from './list/SnapshotList.svelte';
  import SnapshotGate from './snapshot/SnapshotGate.svelte';
  import { address } from './state/address.svelte.ts';

  const snapshot = $derived(address.query.snapshot);
</script>

<svelte:head><title>{snapshot ? `${snapshot} · dotflame` : 'dotflame'}</title></svelte:head>

{#if snapshot}
  {#key snapshot}<SnapshotGate {snapshot} />{/key}
{:else}
  <SnapshotList />
{/if}
<DropZone />
