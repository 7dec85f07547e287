<script lang="ts">
  import { formatCount, formatShare, formatValue, shareOf } from '../../server/contract/format.ts';
  import { totalLabel } from '../../server/contract/metric-labels.ts';
  import type { Graph } from '../../server/contract/schemas/views.ts';
  import { countLabels } from '../hotspots/count-labels.ts';
  import { address } from '../state/address.svelte.ts';
  import FrameTitle from './FrameTitle.svelte';

  let { graph, index }: { graph: Graph; index: number } = $props();

  const frame = $derived(graph.frames[index]);
  function amount(value: number): string {
    const [ofView, ofProfile] = [graph.frames[0].inclusive, graph.total].map((whole) =>
      formatShare(shareOf(value, whole)),
    );
    const shares = graph.breadcrumb.length
      ? `${ofView} of this drill-down, ${ofProfile} of the profile`
      : `${ofProfile} of the profile`;
    return `${formatValue(value, graph.unit)} (${shares})`;
  }
  const figures = $derived.by(() => {
    const shown: [string, string][] = [[totalLabel(graph.metricInfo), amount(frame.inclusive)]];
    if (frame.method >= 0 && address.query.direction === 'top-down') shown.push(['Own', amount(frame.exclusive)]);
    if (graph.counts !== 'none' && frame.count > 0) shown.push([countLabels[graph.counts], formatCount(frame.count)]);
    return shown;
  });
</script>

<FrameTitle method={graph.methods[frame.method]} {figures} />
