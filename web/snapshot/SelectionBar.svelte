<script lang="ts">
  import { formatPlace } from '../../server/contract/place.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import CopyButton from '../controls/CopyButton.svelte';
  import { keepFocus } from '../controls/keep-focus.ts';
  import MethodName from '../controls/MethodName.svelte';
  import { focusOn, foldAssembly, hide, isRoot } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';

  let { method, isOfHeap }: { method: Method; isOfHeap: boolean } = $props();

  const rawName = $derived(`${method.module && `${method.module}!`}${method.name}${method.signature}`);
  const key = $derived(method.key);

  /** Among stacked panels the bar floats, and may have landed on the row that was chosen. */
  function uncoverRow(bar: HTMLElement): void {
    void key;
    const row = document.activeElement?.closest('tr')?.getBoundingClientRect();
    const overlapPx = (row?.bottom ?? 0) - bar.getBoundingClientRect().top;
    if (overlapPx > 0 && getComputedStyle(bar).position === 'fixed') scrollBy(0, overlapPx + 4);
  }

  function clear(): void {
    address.change({ selected: '' });
    void keepFocus('.column [role=application], .column [data-row][tabindex="0"]');
  }
</script>

<section class="panel" aria-label="Selection" {@attach uncoverRow}>
  <div class="name"><MethodName {method} /></div>
  <div class="actions">
    {#if isOfHeap && method.origin !== 'special'}<button onclick={() => address.change({ view: 'why' })}>
        Why alive?
      </button>{/if}
    {#if !address.query.base}
      {#if !isOfHeap}<button onclick={() => address.change({ view: 'callers' })}>Callers</button>{/if}
      {#if !isOfHeap && method.module && !method.isGroup}
        <button onclick={() => address.change({ view: 'source' })} title={formatPlace(method)}>Source</button>
      {/if}
      <button onclick={() => address.change({ view: 'history' })} title="Its share in every snapshot of this folder">
        History
      </button>
    {/if}
    {#if !isRoot(method) && !method.isGroup}
      <button
        onclick={() => focusOn(method)}
        title={method.origin === 'type'
          ? 'Only the stacks that make it, bottom-up (F)'
          : 'Only stacks through it, with it as their root (F)'}
      >
        Focus
      </button>
      <button onclick={() => hide(method)} title="Take it out of every stack; its own time goes to its caller (H)">
        Hide
      </button>
    {/if}
    {#if method.module}<button
        onclick={() => foldAssembly(method)}
        title="Show only where calls enter {method.module} (A)"
      >
        Fold assembly
      </button>{/if}
    <CopyButton text={() => rawName} title={rawName}>Copy raw name</CopyButton>
    <button aria-label="Clear the selection" onclick={clear}>×</button>
  </div>
</section>

<style>
  section {
    flex: none;
    flex-flow: row wrap;
    align-items: center;
    gap: 4px 10px;
    padding: 4px 4px 4px 10px;
    background: var(--mark-wash);
  }
  .name {
    flex: 1 1 240px;
    min-width: 0;
  }
  .actions {
    display: flex;
    flex-wrap: wrap;
    gap: 4px;
    font-size: 12px;
  }
  /* Among stacked panels it would push the tables from under the pointer, and often be off the screen. */
  @media (width < 1200px) {
    section {
      position: fixed;
      inset: auto 8px 4px;
      z-index: 5;
      box-shadow: var(--shadow);
    }
    :global(:root:has([aria-label='Selection'])) {
      padding-bottom: 90px;
      scroll-padding-bottom: 90px;
    }
  }
</style>
