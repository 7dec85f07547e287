<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = {
    id: 'stacks',
    label: 'Stacks',
    order: 11,
    isWide: true,
    needsNoStacks: true,
    obeys: ['mine', 'notMine'],
    isOffered: (summary) => summary?.hasStacks ?? false,
    whenAbsent: {
      shows: 'Who waits for which lock or task, and any deadlock',
      choice: 'It hangs',
      command: 'stacks --save',
    },
  };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./StacksView.svelte')} />
