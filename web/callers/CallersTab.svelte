<script lang="ts" module>
  import { isOfHeap } from '../../server/contract/metric-labels.ts';
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'callers',
    label: 'Callers',
    order: 3,
    isOffered: (summary) => !isOfHeap(summary?.metrics.at(0)),
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./CallersView.svelte')} />
