<script lang="ts">
  import type { Query } from '../../server/contract/query.ts';

  import ViewLink from '../controls/ViewLink.svelte';
  import DirectionControl from '../flame/DirectionControl.svelte';
  import { viewLabels } from './views.ts';

  let { view, hasRuntimeEvents }: { view: Query['view']; hasRuntimeEvents: boolean } = $props();

  const tabs = $derived(
    (Object.keys(viewLabels) as Query['view'][]).filter(
      (each) => each === view || (each !== 'history' && (each !== 'runtime' || hasRuntimeEvents)),
    ),
  );
</script>

<div>
  <nav aria-label="Views">
    {#each tabs as tab (tab)}
      <ViewLink to={{ view: tab }} aria-current={tab === view ? 'page' : undefined}>{viewLabels[tab]}</ViewLink>
    {/each}
  </nav>
  {#if view === 'flame' || view === 'tree'}
    <DirectionControl />
  {/if}
</div>

<style>
  div {
    display: flex;
    flex: none;
    align-items: center;
    justify-content: space-between;
    height: 34px;
    padding: 0 4px;
    border-bottom: 1px solid var(--line);
    white-space: nowrap;
  }
  div :global(button) {
    font-size: 12px;
  }
  nav {
    display: flex;
    align-self: stretch;
  }
  nav :global(a) {
    display: flex;
    align-items: center;
    padding: 0 7px;
    color: var(--muted);
    text-decoration: none;
  }
  nav :global(a:hover) {
    color: var(--text);
  }
  nav :global(a[aria-current]) {
    box-shadow: inset 0 -2px var(--accent);
    color: var(--text);
  }
</style>
