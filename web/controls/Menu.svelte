<script lang="ts">
  import type { Snippet } from 'svelte';
  import { on } from 'svelte/events';

  interface Props {
    label: string;
    /** Rendered only while open. */
    children: Snippet<[close: () => void]>;
  }
  let { label, children }: Props = $props();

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

  /** Moves the sheet into the window, wherever its button has wrapped to. */
  function keepInWindow(sheet: HTMLElement): () => void {
    const marginPx = 8;
    const shift = (start: number, end: number, size: number): number =>
      Math.max(marginPx - start, Math.min(0, size - marginPx - end));
    function place(): void {
      sheet.style.translate = '';
      const { clientWidth, clientHeight } = document.documentElement;
      // It scrolls before it covers its button, where a click that was meant to close it would choose something.
      sheet.style.maxHeight = `${Math.max(120, clientHeight - marginPx - sheet.getBoundingClientRect().top)}px`;
      const { left, right, top, bottom } = sheet.getBoundingClientRect();
      sheet.style.translate = `${shift(left, right, clientWidth)}px ${shift(top, bottom, clientHeight)}px`;
    }
    place();
    const observer = new ResizeObserver(() => requestAnimationFrame(place));
    observer.observe(sheet);
    const stopListening = on(window, 'resize', place);
    return () => {
      observer.disconnect();
      stopListening();
    };
  }
</script>

<svelte:document onpointerdown={closeIfOutside} onfocusin={closeIfOutside} {onkeydowncapture} />

<div class="menu" bind:this={root}>
  <button bind:this={trigger} aria-expanded={isOpen} onclick={() => (isOpen = !isOpen)}>
    {label}<span class="muted" aria-hidden="true">▾</span>
  </button>
  {#if isOpen}<div class="sheet" role="group" aria-label={label} {@attach keepInWindow}>
      {@render children(close)}
    </div>{/if}
</div>

<style>
  .menu {
    position: relative;
    flex: none;
  }
  .sheet {
    position: absolute;
    top: 30px;
    right: 0;
    z-index: 15;
    display: flex;
    flex-direction: column;
    gap: 2px;
    width: max-content;
    max-width: min(560px, 100vw - 32px);
    padding: 6px;
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--panel);
    box-shadow: var(--shadow);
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
</style>
