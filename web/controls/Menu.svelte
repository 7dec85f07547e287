<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    align?: 'left' | 'right';
    /** Rendered only while open. */
    children: Snippet<[close: () => void]>;
  }
  let { label, align = 'left', children }: Props = $props();

  let isOpen = $state(false);
  let root: HTMLElement;
  let trigger: HTMLElement;

  function close(): void {
    isOpen = false;
    trigger.focus();
  }

  function closeIfOutside(event: Event): void {
    if (!event.composedPath().includes(root)) isOpen = false;
  }

  function onkeydowncapture(event: KeyboardEvent): void {
    if (!isOpen || event.key !== 'Escape') return;
    event.stopPropagation();
    close();
  }
</script>

<svelte:document onpointerdown={closeIfOutside} onfocusin={closeIfOutside} {onkeydowncapture} />

<div class="menu" bind:this={root}>
  <button bind:this={trigger} aria-expanded={isOpen} onclick={() => (isOpen = !isOpen)}>
    {label}<span class="muted" aria-hidden="true">▾</span>
  </button>
  {#if isOpen}<div class="sheet {align}" role="group" aria-label={label}>{@render children(close)}</div>{/if}
</div>

<style>
  .menu {
    position: relative;
    flex: none;
  }
  .sheet {
    position: absolute;
    top: 30px;
    z-index: 15;
    display: flex;
    flex-direction: column;
    gap: 2px;
    width: max-content;
    max-width: 560px;
    max-height: 72vh;
    padding: 6px;
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--panel);
    box-shadow: var(--shadow);
  }
  .left {
    left: 0;
  }
  .right {
    right: 0;
  }
  .sheet > :global(:is(label, a, button.item)) {
    display: flex;
    flex: none;
    align-items: center;
    gap: 6px;
    height: auto;
    padding: 4px 8px;
    border: 0;
    border-radius: 4px;
    color: inherit;
    text-decoration: none;
    cursor: pointer;
  }
  .sheet > :global(:is(label, a):hover) {
    background: var(--raised);
  }
  .sheet > :global(:is(h2, p)) {
    padding: 6px 8px 2px;
    color: var(--muted);
    font-size: 12px;
  }
  /* Wherever its button has wrapped to, the sheet stays on the screen. */
  @media (width < 700px) {
    .menu {
      position: static;
    }
    .sheet {
      inset: auto 8px;
      width: auto;
      max-width: none;
      margin-top: 4px;
    }
  }
</style>
