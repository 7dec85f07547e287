<script lang="ts">
  import { formatMs } from '../../server/contract/format.ts';
  import type { Query } from '../../server/contract/query.ts';
  import { parseRequestKey } from '../../server/contract/request-keys.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { address } from '../state/address.svelte.ts';

  /** `metrics` has the ids of the snapshot's. A stream has no latency to draw. */
  let { metrics, isStream }: { metrics: string[]; isStream?: boolean } = $props();

  const { route, cohort, startMs } = $derived(parseRequestKey(address.query.request));
  const graphs: [metric: string, label: string, hint: string, changes?: Partial<Query>][] = [
    ['latency', 'Latency', 'All of its time, by stack'],
    ['await', 'Awaiting', 'What it awaited, by async stack'],
    ['time', 'Running', 'The code that ran for it, without its time waiting for a core', { state: 'running' }],
  ];
  const offered = $derived(graphs.filter(([id]) => metrics.includes(id) && !(isStream && id === 'latency')));
</script>

<div class="panel-head">
  <nav aria-label="Route and request">
    <QueryLink to={{ request: '' }}>All routes</QueryLink>
    <span class="muted" aria-hidden="true">›</span>
    {#if startMs || cohort}
      <QueryLink to={{ request: route }}>{route}</QueryLink>
      <span class="muted" aria-hidden="true">›</span>
    {/if}
    <h2>{startMs ? `Request at ${formatMs(Number(startMs))}` : cohort ? `Its ${cohort} requests` : route}</h2>
  </nav>
  {#if offered.length}
    <div role="group" aria-label="Flame graph">
      <span class="muted">Flame graph:</span>
      {#each offered as [id, label, hint, changes] (id)}
        <QueryLink
          class="button"
          title={hint}
          to={{ view: 'flame', metric: id, path: [], expand: [], types: false, ...changes }}
        >
          {label}
        </QueryLink>
      {/each}
    </div>
  {/if}
</div>

<style>
  nav,
  [role='group'] {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 5px;
  }
  nav {
    flex: 1 1 auto;
    min-width: 0;
    line-height: 26px;
    overflow-wrap: anywhere;
  }
</style>
