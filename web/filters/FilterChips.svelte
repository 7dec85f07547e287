<script lang="ts">
  import { describeFilters, filterCaveats, stackFilters, type FilterName } from '../../server/contract/filters.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import { keepingDrillDown } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';

  /** `obeyed` has the filters that the open tab applies, if not all. */
  let { methods, obeyed }: { methods: Record<string, Method>; obeyed?: FilterName[] } = $props();

  const chips = $derived(
    describeFilters(address.query, (key) => (Object.hasOwn(methods, key) ? methods[key].label : key)),
  );
  const ignored = $derived(obeyed ? chips.filter(({ name }) => !obeyed.includes(name)).map(({ text }) => text) : []);
</script>

{#if chips.length}
  <div role="group" aria-label="Active filters">
    {#each chips as { name, text, removal }, index (index)}
      <button
        aria-label="Remove {text}"
        onclick={() => (name in stackFilters ? keepingDrillDown(removal) : address.change(removal))}
      >
        <span class="truncate">{text}</span> ×
      </button>
    {/each}
  </div>
{/if}
{#if ignored.length}
  <p class="notice" role="status">
    This tab {obeyed?.includes('thread') ? '' : 'is about the whole process, and '}ignores: {ignored.join(', ')}.
  </p>
{:else}
  {#each filterCaveats(address.query) as caveat (caveat)}<p class="muted" role="note">{caveat}</p>{/each}
{/if}

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 5px;
  }
  button {
    max-width: min(380px, 100%);
    height: 24px;
    border-color: transparent;
    border-radius: 12px;
    background: var(--accent-wash);
    color: var(--accent);
    font-size: 12px;
  }
</style>
