<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';
  import { session } from '../state/session.svelte.ts';

  export const tab: Tab = {
    id: 'objects',
    label: 'Objects',
    order: 13,
    obeys: [],
    isOffered: (summary) => session.isOwner && !!summary?.hasHeap && summary.description.format === 'dump',
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
  import { address } from '../state/address.svelte.ts';
</script>

{#if address.query.object}
  {#key address.query.object}<OnDemand load={() => import('./ObjectView.svelte')} />{/key}
{:else}
  <OnDemand load={() => import('./WasteView.svelte')} />
{/if}
