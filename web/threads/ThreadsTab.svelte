<script lang="ts" module>
  import { isOfHeap } from '../../server/contract/metric-labels.ts';
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'threads',
    label: 'Threads',
    order: 4,
    isOffered: (summary) => !isOfHeap(summary?.metrics.at(0)),
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./ThreadsView.svelte')} />
