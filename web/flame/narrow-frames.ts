import { leastElementPx, rowHeightPx, type Box, type ChartFrame } from './layout.ts';

const [markColour, unknownColour] = ['var(--mark)', 'var(--unknown-wash)'];
const resolved = new Map<string, string>();

/** A canvas knows neither variables nor the theme. All new colours are read together, since each read restyles the page. */
function resolveColours(colours: Set<string>, theme: string): void {
  const probes = [...colours]
    .filter((colour) => !resolved.has(theme + colour))
    .map((colour) => {
      const probe = document.body.appendChild(document.createElement('i'));
      probe.style.color = colour;
      return { colour, probe };
    });
  for (const { colour, probe } of probes) resolved.set(theme + colour, getComputedStyle(probe).color);
  for (const { probe } of probes) probe.remove();
}

/** Paints the frames that are too narrow to be elements, down to a pixel. With marks, all others are faint. */
export function paintNarrowFrames(
  canvas: HTMLCanvasElement,
  frames: ChartFrame[],
  boxes: Box[],
  { marks, levelCount, theme }: { marks: Set<number>; levelCount: number; theme: string },
): void {
  const narrow = [...boxes.keys()].filter(
    (index) => boxes[index].widthPx < leastElementPx && boxes[index].level < levelCount,
  );
  const colourOf = (index: number): string =>
    marks.has(index) ? markColour : frames[index].method?.isUnknown ? unknownColour : frames[index].colour;
  resolveColours(new Set(narrow.map(colourOf)), theme);
  // A row is one pixel high and is stretched, which is several times faster than filling it.
  const height = Math.max(0, ...narrow.map((index) => boxes[index].level + 1));
  const scale = devicePixelRatio;
  Object.assign(canvas, { width: Math.round(boxes[0].widthPx * scale), height });
  canvas.style.height = `${height * rowHeightPx}px`;
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  // A mark is painted last, and at least a pixel wide, so that no neighbour hides it.
  for (const index of narrow.sort((a, b) => Number(marks.has(a)) - Number(marks.has(b)))) {
    const { leftPx, widthPx, level } = boxes[index];
    const left = Math.round(leftPx * scale);
    const width = Math.round((leftPx + widthPx) * scale) - left;
    context.globalAlpha = marks.has(index) || (!marks.size && frames[index].method) ? 1 : 0.5;
    context.fillStyle = resolved.get(theme + colourOf(index)) as string;
    const shownWidth = width > 2 ? width - 1 : Math.max(width, Number(marks.has(index)));
    context.fillRect(left, level, shownWidth, 1);
  }
}
