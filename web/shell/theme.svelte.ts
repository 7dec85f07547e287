import { MediaQuery } from 'svelte/reactivity';

const storageKey = 'dotflame-theme';
const { dataset } = document.documentElement;

class Theme {
  private readonly systemIsDark = new MediaQuery('(prefers-color-scheme: dark)');
  private chosen = $state<string>();

  private get system(): string {
    return this.systemIsDark.current ? 'dark' : 'light';
  }

  /** For what is drawn on a canvas, and so does not follow the style sheet. */
  get shown(): string {
    return this.chosen ?? this.system;
  }

  restore(): void {
    const stored = localStorage.getItem(storageKey);
    if (stored) this.chosen = dataset.theme = stored;
  }

  /** Switching back to what the system uses returns to following the system. */
  toggle = (): void => {
    this.chosen = dataset.theme = this.shown === 'dark' ? 'light' : 'dark';
    if (this.chosen !== this.system) return localStorage.setItem(storageKey, this.chosen);
    this.chosen = undefined;
    delete dataset.theme;
    localStorage.removeItem(storageKey);
  };
}

export const theme = new Theme();
