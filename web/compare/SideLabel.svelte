<script lang="ts">
  import { describeBuild } from '../../server/contract/builds.ts';
  import { splitMerged } from '../../server/contract/merged.ts';
  import type { Summary } from '../../server/contract/schemas/summary.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { freshQuery } from '../state/address.svelte.ts';

  /** `skipped` letters at the start of the path are left out. */
  let { path, skipped, summary }: { path: string; skipped: number; summary?: Summary } = $props();

  const runs = $derived(splitMerged(path));
  const build = $derived(describeBuild(summary?.description ?? {}));
</script>

<QueryLink to={freshQuery({ snapshot: path })} title={runs.join('\n')}>
  {runs[0].slice(skipped)}{runs.length > 1 ? ` and ${runs.length - 1} more` : ''}
</QueryLink>{build && ` (${build})`}
