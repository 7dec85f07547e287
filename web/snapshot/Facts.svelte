<script lang="ts">
  import { describeRecording } from '../../server/contract/recording-facts.ts';
  import type { Summary } from '../../server/contract/schemas/summary.ts';
  import { stateSources } from '../../server/contract/states.ts';

  let { summary }: { summary: Summary } = $props();

  const facts = $derived(describeRecording(summary).join(' · '));
  const { commandLine, os, startedAt } = $derived(summary.description);

  // The first date that a page formats loads the locale's data, which would delay the first graph.
  let isPointedAt = $state(false);
</script>

<span
  role="note"
  onpointerenter={() => (isPointedAt = true)}
  title={[
    facts,
    summary.stateSource && stateSources[summary.stateSource],
    commandLine,
    os,
    isPointedAt && startedAt && new Date(startedAt).toLocaleString(),
  ]
    .filter(Boolean)
    .join('\n')}
>
  {facts}
</span>
