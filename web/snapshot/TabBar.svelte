<script lang="ts">
  import type { Summary } from '../../server/contract/schemas/summary.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import DirectionControl from '../flame/DirectionControl.svelte';
  import AbsentTabs from './AbsentTabs.svelte';
  import { isOnlyHeap, tabs, type Tab } from './tabs.ts';

  let { current, summary }: { current: Tab; summary?: Summary } = $props();

  const isOffered = (tab: Tab): boolean =>
    (summary?.metrics.length !== 0 || !!tab.needsNoStacks) && (tab.isOffered?.(summary) ?? true);
  const shown = $derived(tabs.filter((tab) => tab.id === current.id || (isOffered(tab) && !tab.isOfSelection)));
  const absent = $derived(summary ? tabs.filter((tab) => tab.whenAbsent && !isOffered(tab)) : []);
</script>

<div>
  <nav aria-label="Views">
    {#each shown as { id, label, heapLabel } (id)}
      <QueryLink to={{ view: id }} aria-current={id === current.id ? 'page' : undefined}>
        {(isOnlyHeap(summary) && heapLabel) || label}
      </QueryLink>
    {/each}
    {#if absent.length}<AbsentTabs tabs={absent} />{/if}
  </nav>
  {#if current.hasDrillDown}<DirectionControl />{/if}
</div>

<style>
  div {
    display: flex;
    flex: none;
    align-items: center;
    justify-content: space-between;
    flex-wrap: wrap;
    min-height: 34px;
    padding: 0 4px;
    border-bottom: 1px solid var(--line);
    white-space: nowrap;
  }
  div :global(button) {
    font-size: 12px;
  }
  nav {
    display: flex;
    flex-wrap: wrap;
    align-self: stretch;
  }
  nav > :global(a) {
    display: flex;
    align-items: center;
    min-height: 33px;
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
  div > :global([role='group']) {
    margin-block: 3px;
  }
  @media (width < 520px) {
    nav {
      font-size: 12px;
    }
    nav :global(a) {
      padding: 0 5px;
    }
  }
</style>
