/** The fallback for plain HTTP to another machine, where `navigator.clipboard` is missing but `execCommand` works. */
function copyBySelection(text: string): boolean {
  const focused = document.activeElement as HTMLElement | null;
  const area = Object.assign(document.createElement('textarea'), { value: text, className: 'visually-hidden' });
  // The textarea goes beside the focused control, so that an open menu or dialog does not lose the focus and close.
  (focused && focused !== document.body ? focused.parentElement : document.body)?.append(area);
  area.select();
  const isCopied = document.execCommand('copy');
  focused?.focus();
  area.remove();
  return isCopied;
}

export async function copyText(text: string): Promise<boolean> {
  if (!navigator.clipboard) return copyBySelection(text);
  return navigator.clipboard.writeText(text).then(
    () => true,
    () => copyBySelection(text),
  );
}
