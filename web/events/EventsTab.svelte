<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'events',
    label: 'Events',
    order: 9,
    isWide: true,
    needsNoStacks: true,
    obeys: ['thread', 'range', 'mine', 'notMine'],
    isOffered: (summary) => summary?.hasEvents ?? false,
    whenAbsent: { shows: 'Every event of the trace', choice: 'High CPU, or not sure', command: 'record' },
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./EventsView.svelte')} />
