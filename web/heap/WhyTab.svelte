<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'why',
    label: 'Why alive?',
    order: 10,
    obeys: ['mine', 'notMine'],
    isOffered: (summary) => summary?.hasHeap ?? false,
    whenAbsent: {
      shows: 'What holds the objects of a type in memory',
      choice: 'Memory grows',
      command: 'record --heap',
    },
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./WhyAlive.svelte')} />
