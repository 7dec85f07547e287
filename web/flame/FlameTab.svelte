<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = { id: 'flame', label: 'Flame graph', order: 1, hasDrillDown: true, searches: true };
</script>

<script lang="ts">
  import { drillDownNames, keyOfQuery, parseQuery, pickQuery } from '../../server/contract/query.ts';
  import { toggleSelected } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { graphUrl, prefetchDrillDown } from '../state/first-screen.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { colourOf } from './colours.ts';
  import { drillTarget } from './drill-path.ts';
  import DrillDownPanel from './DrillDownPanel.svelte';
  import FlameChart from './FlameChart.svelte';
  import FrameDetails from './FrameDetails.svelte';

  const remote = new Remote(() => graphUrl(address.query));
  // Asked for apart, so that a search or a selection does not fetch and draw the graph again.
  const wantsMarks = $derived(!!(address.query.search || address.query.selected));
  const remoteMarks = new Remote(() =>
    wantsMarks
      ? apiUrl('graph/marks', pickQuery(address.query, [...drillDownNames, 'search', 'regex', 'selected', 'group']))
      : undefined,
  );
  const graphOf = (url = ''): string => keyOfQuery(parseQuery(new URLSearchParams(url.split('?')[1])), drillDownNames);
  const marks = $derived(
    wantsMarks && graphOf(remoteMarks.valueUrl) === graphOf(remote.valueUrl) ? remoteMarks.value : undefined,
  );
</script>

<DrillDownPanel label="Flame graph" {remote} {marks} isMarking={remoteMarks.isLoading}>
  {#snippet children(graph)}
    {const colours = $derived(graph.methods.map(colourOf))}
    {const frames = $derived(
      graph.frames.map(({ parent, inclusive, method }) => ({
        parent,
        inclusive,
        method: graph.methods[method],
        colour: colours[method] ?? colourOf(undefined),
      })),
    )}
    <FlameChart
      {frames}
      marked={marks?.marked ?? []}
      onpress={(index) => prefetchDrillDown({ ...address.query, path: drillTarget(graph, index) })}
      ondrill={(index) => address.change({ path: drillTarget(graph, index) })}
      onselect={(index) => toggleSelected(frames[index].method)}
    >
      {#snippet tooltip(index)}<FrameDetails {graph} {index} />{/snippet}
    </FlameChart>
  {/snippet}
</DrillDownPanel>
