<script lang="ts">
  import { plural } from '../../server/contract/format.ts';
  import type { Crumb } from '../../server/contract/schemas/views.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { address } from '../state/address.svelte.ts';
  import { stepsOf } from './drill-path.ts';

  let { breadcrumb, isLoading }: { breadcrumb: Crumb[]; isLoading: boolean } = $props();

  // Reset comes with the answer, since showing it earlier would paint the page twice. A path that was not found has no crumbs.
  const canReset = $derived(breadcrumb.length > 0 || (address.query.path.length > 0 && !isLoading));

  function scrollToEnd(nav: HTMLElement): void {
    // In the next frame, which lays the page out anyway.
    if (breadcrumb.length) requestAnimationFrame(() => (nav.scrollLeft = nav.scrollWidth));
  }
</script>

<nav aria-label="Drill-down path" {@attach scrollToEnd}>
  <QueryLink to={{ path: [] }}>All</QueryLink>
  {#each breadcrumb as { method, skipped }, index (index)}
    <span class="muted" aria-hidden="true">›</span>
    {#if skipped}<span class="muted">{plural(skipped, 'frame')} ›</span>{/if}
    <QueryLink
      to={{ path: stepsOf(breadcrumb.slice(0, index + 1)) }}
      title={method.displayName}
      aria-current={index === breadcrumb.length - 1 ? 'location' : undefined}
    >
      {method.label}
    </QueryLink>
  {/each}
</nav>
{#if canReset}<button onclick={() => address.change({ path: [] })}>Reset</button>{/if}

<style>
  nav {
    display: flex;
    flex: 1 1 140px;
    align-items: center;
    gap: 5px;
    min-width: 40px;
    overflow-x: auto;
    scrollbar-width: none;
    white-space: nowrap;
  }
  nav :global(a) {
    padding: 3px 2px;
    color: var(--muted);
    text-decoration: none;
  }
  /* The start stays in sight, and a long path fades out under it. */
  nav :global(a:first-child:not(:last-child)) {
    position: sticky;
    left: 0;
    background: var(--panel);
    box-shadow: 5px 0 5px 2px var(--panel);
  }
  nav :global(a:hover) {
    color: var(--accent);
  }
  nav :global(a:last-child) {
    color: var(--text);
    font-weight: 600;
  }
</style>
