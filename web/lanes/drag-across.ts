import { on } from 'svelte/events';
import { placeIn } from './zoom.ts';

/** Two places from 0 to 1, the lesser first. */
export type Stretch = [from: number, to: number];

/** A pointer that has moved less than this is clicking. */
const leastPx = 5;

/** Follows a drag that starts on any `data-track` element in the container. Escape gives it up. */
export const dragAcross =
  (onmove: (stretch: Stretch | undefined) => void, onfinish: (stretch: Stretch) => void) =>
  (container: HTMLElement): (() => void) => {
    let start: { track: Element; event: PointerEvent } | undefined;

    function stretchTo(event: PointerEvent): Stretch | undefined {
      if (!start || Math.abs(event.clientX - start.event.clientX) < leastPx) return undefined;
      const places = [placeIn(start.track, start.event), placeIn(start.track, event)];
      return [Math.min(...places), Math.max(...places)];
    }

    function stop(): void {
      start = undefined;
      onmove(undefined);
    }

    const removals = [
      on(container, 'pointerdown', (event) => {
        const track = (event.target as Element).closest('[data-track]');
        start = track && event.button === 0 ? { track, event } : undefined;
      }),
      on(window, 'pointermove', (event) => {
        const stretch = stretchTo(event);
        // Captured only now, so that a click reaches what it is on and the end of a drag does not.
        if (stretch) container.setPointerCapture(event.pointerId);
        onmove(stretch);
      }),
      on(window, 'pointerup', (event) => {
        const stretch = stretchTo(event);
        stop();
        if (stretch && stretch[0] < stretch[1]) onfinish(stretch);
      }),
      on(window, 'pointercancel', stop),
      on(window, 'keydown', ({ key }) => key === 'Escape' && stop()),
    ];
    return () => removals.forEach((remove) => remove());
  };
