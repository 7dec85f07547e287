const storageKey = 'dotflame-theme';
const { dataset } = document.documentElement;

export function restoreTheme(): void {
  const stored = localStorage.getItem(storageKey);
  if (stored) dataset.theme = stored;
}

/** Switching back to what the system uses returns to following the system. */
export function toggleTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  dataset.theme = (dataset.theme ?? system) === 'dark' ? 'light' : 'dark';
  if (dataset.theme !== system) return localStorage.setItem(storageKey, dataset.theme);
  delete dataset.theme;
  localStorage.removeItem(storageKey);
}
