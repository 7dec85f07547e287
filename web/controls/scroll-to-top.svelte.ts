/** Scrolls an element to its top whenever `shown` changes. Setting `scrollTop` forces a layout, so it is done only when needed. */
export const scrollToTopOn =
  (shown: () => unknown) =>
  (element: HTMLElement): (() => void) => {
    let isScrolled = false;
    const note = (): void => void (isScrolled = element.scrollTop > 0);
    element.addEventListener('scroll', note);
    $effect(() => {
      shown();
      if (isScrolled) element.scrollTop = 0;
    });
    return () => element.removeEventListener('scroll', note);
  };
