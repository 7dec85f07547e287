<script lang="ts">
  import { formatPlace } from '../../server/contract/place.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import MethodName from './MethodName.svelte';
  import QueryLink from './QueryLink.svelte';

  /** A frame of a listed stack. The user's own can be selected, and lead to their source where it is known. */
  let { method }: { method: Method } = $props();
</script>

<li>
  {#if method.origin === 'user'}
    <QueryLink
      aria-label={method.displayName}
      to={{ selected: method.key, group: 'method', ...(method.file && { view: 'source' }) }}
    >
      <MethodName {method} />{formatPlace(method)}
    </QueryLink>
  {:else}
    <MethodName {method} />
  {/if}
</li>

<style>
  li :global(a) {
    display: flex;
    gap: 8px;
    white-space: nowrap;
    color: inherit;
    text-decoration: none;
  }
  li :global(a:hover) {
    color: var(--accent);
  }
</style>
