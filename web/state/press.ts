/** A press that lasts longer is a drag, or has ended in a menu of the browser's, which tells the page nothing. */
const longestClickMs = 500;
let click: Promise<unknown> | undefined;

addEventListener(
  'pointerdown',
  () => {
    click = new Promise((resolve) => {
      setTimeout(resolve, longestClickMs);
      // The click itself follows in the same task.
      addEventListener('pointerup', () => setTimeout(resolve), { once: true, capture: true });
    });
  },
  { capture: true },
);

/** Resolves once no click is under way. */
export const clickEnded = async (): Promise<unknown> => click;
