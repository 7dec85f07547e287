<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = { id: 'callers', label: 'Callers', order: 3, isOfSelection: true };
</script>

<script lang="ts">
  import OnDemand from '../controls/OnDemand.svelte';
</script>

<OnDemand load={() => import('./CallersView.svelte')} />
