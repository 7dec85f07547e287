<script lang="ts">
  import { describeFilters, stackFilters } from '../../server/contract/filters.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import { reshape } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';

  let { methods }: { methods: Record<string, Method> } = $props();

  const chips = $derived(
    describeFilters(address.query, (key) => (Object.hasOwn(methods, key) ? methods[key].label : key)),
  );
</script>

{#if chips.length}
  <div role="group" aria-label="Active filters">
    {#each chips as { name, text, removal }, index (index)}
      <button
        aria-label="Remove {text}"
        onclick={() => (name in stackFilters ? reshape(removal) : address.change(removal))}
      >
        <span class="truncate">{text}</span> ×
      </button>
    {/each}
  </div>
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
