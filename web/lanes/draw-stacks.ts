import { fitLabel } from '../../server/contract/frame-label.ts';
import type { LaneStacks } from '../../server/contract/schemas/lanes.ts';
import { rowHeightPx } from '../flame/layout.ts';
import { colourOf } from '../flame/colours.ts';

const labelPaddingPx = 8;

/** A canvas knows neither variables nor `light-dark()`, so the element's style works them out. */
function colourResolver(element: HTMLElement): (colour: string) => string {
  const known = new Map<string, string>();
  return (colour) => {
    if (!known.has(colour)) {
      element.style.color = colour;
      known.set(colour, getComputedStyle(element).color);
    }
    return known.get(colour) as string;
  };
}

export function drawStacks(canvas: HTMLCanvasElement, stacks: LaneStacks, levels: number[], widthPx: number): void {
  const { frames, methods, columns } = stacks;
  const resolve = colourResolver(canvas);
  canvas.width = Math.round(widthPx * devicePixelRatio);
  canvas.height = Math.round((Math.max(...levels) + 1) * rowHeightPx * devicePixelRatio);
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `12px ${getComputedStyle(canvas).fontFamily}`;

  const colours = methods.map((method) => resolve(colourOf(method)));
  const hasMarks = frames.some(({ marked }) => marked);
  const leftOf = (column: number): number => Math.round((column * canvas.width) / columns) / devicePixelRatio;
  frames.forEach(({ method, from, to, marked }, index) => {
    const [left, top] = [leftOf(from), levels[index] * rowHeightPx];
    const width = leftOf(to) - left;
    context.globalAlpha = hasMarks && !marked ? 0.5 : 1;
    context.fillStyle = marked ? resolve('var(--mark)') : colours[method];
    context.fillRect(left, top, width > 3 ? width - 1 : width, rowHeightPx - 1);

    const label = fitLabel(methods[method], width - labelPaddingPx, (text) => context.measureText(text).width);
    if (!label) return;
    context.globalAlpha = 1;
    context.fillStyle = resolve('var(--text)');
    context.fillText(label, left + labelPaddingPx / 2, top + 13.5);
  });
}
