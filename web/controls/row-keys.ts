import { on } from 'svelte/events';

/** Makes a table one stop for the Tab key, at the row that was last used. The arrow keys move between its rows' `data-row` controls. */
export function rowKeys(container: HTMLElement): () => void {
  const controls = (): HTMLElement[] => [...container.querySelectorAll<HTMLElement>('[data-row]')];
  const controlOf = ({ target }: Event): HTMLElement | null | undefined =>
    (target as HTMLElement).closest('tr')?.querySelector<HTMLElement>('[data-row]');
  let current: HTMLElement | undefined;
  let isUsedByKeys = false;

  function placeTabStop(): void {
    // A key can replace the rows, the focused one among them.
    const hadFocus = isUsedByKeys && !current?.isConnected && document.activeElement === document.body;
    if (!current?.isConnected) current = controls()[0];
    const row = current?.closest('tr');
    for (const each of container.querySelectorAll<HTMLElement>('[data-row], tbody a')) {
      const tabIndex = row?.contains(each) ? 0 : -1;
      if (each.tabIndex !== tabIndex) each.tabIndex = tabIndex;
    }
    if (hadFocus) current?.focus({ preventScroll: true });
  }

  function move(event: KeyboardEvent): void {
    isUsedByKeys = event.key !== 'Tab';
    const rows = controls();
    const at = rows.indexOf(controlOf(event) as HTMLElement);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: rows.length }[
      event.key
    ];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    const next = rows[Math.max(0, Math.min(rows.length - 1, to))];
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: 'nearest' });
  }

  function onclick(event: MouseEvent): void {
    const target = event.target as HTMLElement;
    // The second half of a double click would undo the first, or choose whatever row has taken its place.
    if (event.detail > 1 && target.closest('tr.choosable')) event.stopPropagation();
    if (!target.closest('button, a, input')) controlOf(event)?.focus({ preventScroll: true });
  }

  function onfocusin(event: FocusEvent): void {
    current = controlOf(event) ?? current;
    placeTabStop();
  }

  const observer = new MutationObserver(placeTabStop);
  observer.observe(container, { childList: true, subtree: true });
  placeTabStop();
  const removals = [
    on(container, 'keydown', move),
    on(container, 'click', onclick, { capture: true }),
    on(container, 'focusin', onfocusin),
    on(document, 'pointerdown', () => (isUsedByKeys = false)),
  ];
  return () => {
    observer.disconnect();
    for (const remove of removals) remove();
  };
}
