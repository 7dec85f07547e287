<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'tree',
    label: 'Call tree',
    heapLabel: 'Tree',
    order: 2,
    hasDrillDown: true,
    searches: true,
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./TreeView.svelte')} />
