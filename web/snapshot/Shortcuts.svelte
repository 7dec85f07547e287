<script lang="ts">
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import Dialog from '../controls/Dialog.svelte';
  import { flipDirection, focusOn, foldAssembly, hide, isRoot, reshape } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { tabs } from './tabs.ts';

  let { selected }: { selected?: Method } = $props();

  let isOpen = $state(false);
  const states = ['running', 'blocked', 'idle', 'all'] as const;
  const withSelected = (act: (method: Method) => void) => () => selected && !isRoot(selected) && act(selected);

  const shortcuts: [key: string, effect: string, act: () => void][] = [
    ['/', 'Search methods', () => document.querySelector<HTMLElement>('input[name=search]')?.focus()],
    ...(address.query.base ? [] : tabs.filter(({ order }) => order <= 9)).map(
      ({ id, label, order }): [string, string, () => void] => [
        String(order),
        label,
        () => address.change({ view: id }),
      ],
    ),
    ['w', 'Why is the selected type alive?', () => address.change({ view: 'why', base: '', baseVersion: '' })],
    ['b', 'Bottom-up or top-down', flipDirection],
    [
      's',
      'Next thread state',
      () =>
        address.change({
          state: states[(states.findIndex((state) => state === address.query.state) + 1) % states.length],
        }),
    ],
    ['j', 'Just my code', () => reshape({ justMyCode: !address.query.justMyCode })],
    ['r', 'Collapse recursion', () => reshape({ collapseRecursion: !address.query.collapseRecursion })],
    ['f', 'Focus on the selection', withSelected((method) => method.isGroup || focusOn(method))],
    ['h', 'Hide the selection', withSelected((method) => method.isGroup || hide(method))],
    ['a', "Fold the selection's assembly", withSelected(foldAssembly)],
    ['u', 'Up one frame', () => address.change({ path: address.query.path.slice(0, -1) })],
    ['0', 'Reset the drill-down', () => address.change({ path: [] })],
    ['Escape', 'Clear selection and search', () => address.change({ selected: '', search: '' })],
    ['?', 'This sheet', () => (isOpen = true)],
  ];

  function onkeydown(event: KeyboardEvent): void {
    const target = event.target as HTMLElement;
    if (event.key === 'Escape' && target instanceof HTMLInputElement) {
      // Chrome empties a search box itself, but tells nobody once the box has lost the focus.
      if (target.type === 'search') {
        target.value = '';
        target.dispatchEvent(new Event('input', { bubbles: true }));
      }
      return target.blur();
    }
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      target.closest('input:not([type=checkbox]), select, textarea, dialog')
    )
      return;
    const act = shortcuts.find(([key]) => key === event.key)?.[2];
    if (!act) return;
    event.preventDefault();
    act();
  }
</script>

<svelte:window {onkeydown} />

<button aria-label="Keyboard shortcuts" title="Keyboard shortcuts (?)" onclick={() => (isOpen = true)}>?</button>
{#if isOpen}
  <Dialog title="Keyboard shortcuts" onclose={() => (isOpen = false)}>
    <ul>
      {#each shortcuts as [key, effect] (key)}<li><kbd>{key.slice(0, 3)}</kbd> {effect}</li>{/each}
    </ul>
    <p class="muted">
      In the graph, a click or Enter drills down; a right click, Shift+click or Space selects. The arrow keys move in
      the graph, the tables, the call tree and the time strip. In the call tree too, Enter drills down and Space
      selects.
    </p>
  </Dialog>
{/if}

<style>
  ul {
    margin: 0 0 12px;
    padding: 0;
    columns: 2 220px;
    list-style: none;
    line-height: 26px;
  }
  kbd {
    display: inline-block;
    min-width: 32px;
    margin-right: 6px;
    border: 1px solid var(--line);
    border-radius: 4px;
    background: var(--raised);
    text-align: center;
  }
</style>
