<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'runtime',
    label: 'Runtime',
    order: 5,
    isWide: true,
    needsNoStacks: true,
    obeys: ['process', 'range', 'mine', 'notMine'],
    isOffered: (summary) => !!summary?.hasRuntimeEvents || summary?.processes?.chosen === 'all',
    whenAbsent: {
      shows: 'Collections, the thread pool, exceptions and counters',
      choice: 'High CPU, or not sure',
      command: 'record',
    },
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./RuntimeView.svelte')} />
