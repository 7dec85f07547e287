import { on } from 'svelte/events';

let saved: { url: string; scrollTop: number } | undefined;

/** Restores the list's scroll position on return from a snapshot. The browser does that only for the window. */
export function keepPlace(table: HTMLElement): () => void {
  const scroller = table.parentElement ?? table;
  if (saved?.url === location.href) scroller.scrollTop = saved.scrollTop;
  // This listens in the capture phase, to read the URL before the clicked link changes it.
  return on(table, 'click', () => (saved = { url: location.href, scrollTop: scroller.scrollTop }), { capture: true });
}
