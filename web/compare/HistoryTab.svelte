<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'history',
    label: 'History',
    order: 6,
    isOffered: (summary) => summary?.hasHeap ?? false,
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./HistoryView.svelte')} />
