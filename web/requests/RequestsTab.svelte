<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'requests',
    label: 'Requests',
    order: 7,
    isWide: true,
    obeys: ['range', 'request'],
    isOffered: (summary) => summary?.hasRequests ?? false,
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./RequestLevels.svelte')} />
