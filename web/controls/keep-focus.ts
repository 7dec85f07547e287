import { tick } from 'svelte';

/** For a control that removes itself. If the keyboard's place went with it, the first selector that matches gets it. */
export async function keepFocus(...selectors: string[]): Promise<void> {
  await tick();
  if (document.activeElement !== document.body) return;
  const heirs = selectors.map((selector) => document.querySelector<HTMLElement>(selector));
  heirs.find(Boolean)?.focus({ preventScroll: true });
}

export const keepFocusOnFilters = (): Promise<void> =>
  keepFocus('[aria-label="Active filters"] > :last-child', '.toolbar .menu > button', '[aria-current=page]');
