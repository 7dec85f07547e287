<script lang="ts" module>
  import { isOnlyHeap, type Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'source',
    label: 'Source',
    order: 12,
    isOfSelection: true,
    isOffered: (summary) => !!summary?.hasLines && !isOnlyHeap(summary),
    whenAbsent: {
      shows: 'The weight of each line, where the program has its PDBs',
      choice: 'High CPU, or not sure',
      command: 'record',
    },
  };
</script>

<script lang="ts">
  import Message from '../controls/Message.svelte';
  import OnDemand from '../controls/OnDemand.svelte';
  import { address } from '../state/address.svelte.ts';
</script>

{#if address.query.selected}
  <OnDemand load={() => import('./SourceView.svelte')} />
{:else}
  <Message title="Choose a method">
    <p>Click a row of a hotspot table to see its source, with the weight of each line.</p>
  </Message>
{/if}
