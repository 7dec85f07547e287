const storageKey = 'dotflame-theme';
const { dataset } = document.documentElement;

export function restoreTheme(): void {
  const stored = localStorage.getItem(storageKey);
  if (stored) dataset.theme = stored;
}

/** Choosing the system's own theme clears the stored choice, so that the page follows the system again. */
export function toggleTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  dataset.theme = (dataset.theme ?? system) === 'dark' ? 'light' : 'dark';
  if (dataset.theme !== system) return localStorage.setItem(storageKey, dataset.theme);
  delete dataset.theme;
  localStorage.removeItem(storageKey);
}
