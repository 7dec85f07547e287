import { on } from 'svelte/events';

/** Tells whether an element has left its top, without the layout that reading `scrollTop` at other times forces. */
export const watchScrolled = (element: HTMLElement, tell: (isScrolled: boolean) => void): (() => void) =>
  on(element, 'scroll', () => tell(element.scrollTop > 0));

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
