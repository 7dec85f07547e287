import type { Method } from './schemas/basics.ts';

export const smallerCalls = 'smaller calls';
export const noManagedFrame = '[no managed frame]';

/** The longest form of the name that fits. The method's own name is the last thing to go. */
export function fitLabel(method: Method | undefined, widthPx: number, measure: (text: string) => number): string {
  if (widthPx < 18) return '';
  const forms = method ? [method.label, method.shortLabel] : [smallerCalls, '…'];
  const fitting = forms.find((form) => measure(form) <= widthPx);
  if (fitting) return fitting;
  const shortest = forms[1];
  return `${shortest.slice(0, Math.max(1, Math.floor((shortest.length * widthPx) / measure(shortest)) - 2))}…`;
}
