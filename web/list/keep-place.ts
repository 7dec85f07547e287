import { on } from 'svelte/events';

let left: { url: string; scrollTop: number } | undefined;

/** Scrolls back to where a snapshot was opened from. The browser does that only for the window, not for a panel. */
export function keepPlace(table: HTMLElement): () => void {
  const scroller = table.parentElement ?? table;
  if (left?.url === location.href) scroller.scrollTop = left.scrollTop;
  // While capturing, since the link changes the URL.
  return on(table, 'click', () => (left = { url: location.href, scrollTop: scroller.scrollTop }), { capture: true });
}
