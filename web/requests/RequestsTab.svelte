<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'requests',
    label: 'Requests',
    order: 7,
    isWide: true,
    obeys: ['range', 'request'],
    isOffered: (summary) => summary?.hasRequests ?? false,
    whenAbsent: {
      shows: 'Why each route is slow, with its queries and HTTP calls',
      choice: 'Slow requests',
      command: 'record --requests',
    },
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./RequestLevels.svelte')} />
