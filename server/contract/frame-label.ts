import type { Method } from './schemas/basics.ts';

export const smallerCalls = 'smaller calls';
export const noManagedFrame = '[no managed frame]';
/** In an export, these end the stacks that were measured not to run. */
export const stateFrames = ['[waiting]', '[preempted]'];

/** Fewer letters than this say nothing about a type. */
const fewestTypeLetters = 3;

type Measure = (text: string) => number;

/** How many of a text's first letters fit, when an ellipsis and `ending` follow them. */
function lettersThatFit(text: string, ending: string, widthPx: number, measure: Measure): number {
  let count = Math.min(text.length - 1, Math.ceil((text.length * (widthPx - measure(`…${ending}`))) / measure(text)));
  while (count > 0 && measure(`${text.slice(0, count)}…${ending}`) > widthPx) count--;
  return count;
}

/** The longest form of the name that fits. Type arguments go first, then the end of the type, and the method's own name last. */
export function fitLabel(method: Method | undefined, widthPx: number, measure: Measure): string {
  if (widthPx < 18) return '';
  if (!method) return measure(smallerCalls) <= widthPx ? smallerCalls : '…';
  const { label, shortLabel } = method;
  if (measure(label) <= widthPx) return label;
  if (measure(shortLabel) > widthPx)
    return `${shortLabel.slice(0, Math.max(1, lettersThatFit(shortLabel, '', widthPx, measure)))}…`;

  const type = withoutTypeArguments(label.slice(0, -shortLabel.length - 1));
  if (measure(`${type}.${shortLabel}`) <= widthPx) return `${type}.${shortLabel}`;
  const count = lettersThatFit(type, shortLabel, widthPx, measure);
  return count >= fewestTypeLetters ? `${type.slice(0, count).replace(/\.$/, '')}…${shortLabel}` : shortLabel;
}

/** `Dictionary<T, List<int>>.Enumerator` gives `Dictionary.Enumerator`. */
function withoutTypeArguments(type: string): string {
  let depth = 0;
  let outside = '';
  for (const letter of type) {
    if (letter === '<') depth++;
    else if (letter === '>' && depth) depth--;
    else if (!depth) outside += letter;
  }
  return outside || type;
}
