<script lang="ts">
  import { drillDownNames, pickQuery } from '../../server/contract/query.ts';
  import type { Graph } from '../../server/contract/schemas/views.ts';
  import { toggleSelected } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/api.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { colourOf } from './colours.ts';
  import { drillTarget } from './drill-path.ts';
  import DrillDownView from './DrillDownView.svelte';
  import FlameChart from './FlameChart.svelte';
  import FrameDetails from './FrameDetails.svelte';

  const remote = new Remote<Graph>(() =>
    apiUrl('graph', pickQuery(address.query, [...drillDownNames, 'search', 'selected', 'group'])),
  );
</script>

<DrillDownView label="Flame graph" {remote}>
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
</DrillDownView>
