<script lang="ts">
  import { describeBuild } from '../../server/contract/builds.ts';
  import { formatMs } from '../../server/contract/format.ts';
  import { splitMerged } from '../../server/contract/merged.ts';
  import type { Summary } from '../../server/contract/schemas/summary.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { freshQuery } from '../state/address.svelte.ts';

  /** `skipped` letters at the start of the path are left out. */
  let { path, skipped, summary }: { path: string; skipped: number; summary?: Summary } = $props();

  const runs = $derived(splitMerged(path));
  const facts = $derived.by(() => {
    if (!summary) return '';
    const { durationMs, startedAt } = summary.description;
    const length =
      durationMs && !summary.hasHeap && `${formatMs(durationMs / runs.length)}${runs.length > 1 ? ' each' : ''}`;
    return { short: [describeBuild(summary.description), length].filter(Boolean).join(', '), startedAt };
  });
</script>

<QueryLink
  to={freshQuery({ snapshot: path })}
  title={[...runs, facts && facts.startedAt && new Date(facts.startedAt).toLocaleString()].filter(Boolean).join('\n')}
>
  {runs[0].slice(skipped)}{runs.length > 1 ? ` and ${runs.length - 1} more` : ''}
</QueryLink>{facts && facts.short && ` (${facts.short})`}
