<script lang="ts">
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import { address } from '../state/address.svelte.ts';
  import { chipsOf } from './chips.ts';

  let { methods }: { methods: Record<string, Method> } = $props();

  const chips = $derived(chipsOf(address.query, methods));
</script>

{#if chips.length}
  <div role="group" aria-label="Active filters">
    {#each chips as { text, removal }, index (index)}
      <button aria-label="Remove {text}" onclick={() => address.change(removal)}>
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
    max-width: 380px;
    height: 24px;
    border-color: transparent;
    border-radius: 12px;
    background: var(--accent-wash);
    color: var(--accent);
    font-size: 12px;
  }
</style>
