import { on } from 'svelte/events';

/**
 * Reports whether an element is scrolled down. It reads `scrollTop` only in scroll events, since elsewhere that forces
 * a layout.
 */
export const watchScrolled = (element: HTMLElement, onchange: (isScrolled: boolean) => void): (() => void) =>
  on(element, 'scroll', () => onchange(element.scrollTop > 0));

/** Scrolls an element to its top whenever `shown` changes. Setting `scrollTop` forces a layout, so it is done only when needed. */
export const scrollToTopOn =
  (shown: () => unknown) =>
  (element: HTMLElement): (() => void) => {
    let isScrolled = false;
    $effect(() => {
      shown();
      if (isScrolled) element.scrollTop = 0;
    });
    return watchScrolled(element, (now) => (isScrolled = now));
  };
