<script lang="ts" module>
  import { filters, type FilterName } from '../../server/contract/filters.ts';
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'timeline',
    label: 'Timeline',
    order: 8,
    isWide: true,
    searches: true,
    obeys: (Object.keys(filters) as FilterName[]).filter((name) => name !== 'state'),
    isOffered: (summary) => summary?.hasTimes ?? false,
    whenAbsent: { shows: 'What each thread did, and when', choice: 'High CPU, or not sure', command: 'record' },
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./LaneChart.svelte')} />
