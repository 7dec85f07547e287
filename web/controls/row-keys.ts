/** Makes a table one stop for the Tab key: the arrow keys move between its rows' `data-row` controls. */
export function rowKeys(container: HTMLElement): () => void {
  const move = (event: KeyboardEvent): void => {
    const rows = [...container.querySelectorAll<HTMLElement>('[data-row]')];
    const at = rows.indexOf(event.target as HTMLElement);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: rows.length }[
      event.key
    ];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    rows[Math.max(0, Math.min(rows.length - 1, to))].focus();
  };
  const focusRow = ({ target }: MouseEvent): void => {
    if ((target as HTMLElement).closest('button, a, input')) return;
    (target as HTMLElement).closest('tr')?.querySelector<HTMLElement>('[data-row]')?.focus({ preventScroll: true });
  };
  container.addEventListener('keydown', move);
  container.addEventListener('click', focusRow);
  return () => {
    container.removeEventListener('keydown', move);
    container.removeEventListener('click', focusRow);
  };
}
