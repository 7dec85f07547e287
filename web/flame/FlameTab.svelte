<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = { id: 'flame', label: 'Flame graph', order: 1, hasDrillDown: true };
</script>

<script lang="ts">
  import { drillDownNames, pickQuery } from '../../server/contract/query.ts';
  import { toggleSelected } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { colourOf } from './colours.ts';
  import { drillTarget } from './drill-path.ts';
  import DrillDownPanel from './DrillDownPanel.svelte';
  import FlameChart from './FlameChart.svelte';
  import FrameDetails from './FrameDetails.svelte';

  const remote = new Remote(() =>
    apiUrl('graph', pickQuery(address.query, [...drillDownNames, 'search', 'regex', 'selected', 'group'])),
  );
</script>

<DrillDownPanel label="Flame graph" {remote}>
  {#snippet children(graph)}
    {const frames = $derived(
      graph.frames.map((frame) => ({
        ...frame,
        method: graph.methods[frame.method],
        colour: colourOf(graph.methods[frame.method]),
      })),
    )}
    <FlameChart
      {frames}
      ondrill={(index) => address.change({ path: drillTarget(graph, index) })}
      onselect={(index) => toggleSelected(frames[index].method)}
    >
      {#snippet tooltip(index)}<FrameDetails {graph} {index} />{/snippet}
    </FlameChart>
  {/snippet}
</DrillDownPanel>
