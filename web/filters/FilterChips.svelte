<script lang="ts">
  import {
    describeFilters,
    filterCaveats,
    stackFilters,
    type ActiveFilter,
    type FilterName,
  } from '../../server/contract/filters.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import { keepFocusOnFilters } from '../controls/keep-focus.ts';
  import { chooseProcess, keepingDrillDown } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';

  interface Props {
    methods: Record<string, Method>;
    /** The filters that the open tab applies, if not all. */
    obeyed?: FilterName[];
    /** What the rows of the tables are, if not methods. */
    grouping?: string;
  }
  let { methods, obeyed, grouping }: Props = $props();

  const chips = $derived(
    describeFilters(address.query, (key) => (Object.hasOwn(methods, key) ? methods[key].label : key)),
  );
  const ignored = $derived(obeyed ? chips.filter(({ name }) => !obeyed.includes(name)).map(({ text }) => text) : []);

  function remove({ name, removal }: ActiveFilter): void {
    const unhidden = address.query.hide.find((key) => removal.hide?.includes(key) === false);
    if (name === 'process') chooseProcess('');
    else if (name in stackFilters) keepingDrillDown({ ...removal, selected: address.query.selected || unhidden || '' });
    else address.change(removal);
    void keepFocusOnFilters();
  }

  function ungroup(): void {
    address.change({ group: 'method', selected: '' });
    void keepFocusOnFilters();
  }
</script>

{#snippet chip(text: string, onclick: () => void)}
  <button aria-label="Remove {text}" {onclick}><span class="truncate">{text}</span> ×</button>
{/snippet}

{#if chips.length || grouping}
  <div role="group" aria-label="Active filters">
    {#if grouping}{@render chip(`Rows: ${grouping}`, ungroup)}{/if}
    {#each chips as filter, index (index)}{@render chip(filter.text, () => remove(filter))}{/each}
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
