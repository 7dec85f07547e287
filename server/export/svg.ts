import type { FilteredProfile } from '../analysis/select/filters/filtered-profile.ts';
import { buildGraph } from '../analysis/select/tree/graph.ts';
import { hsl, shadeOf } from '../contract/colours.ts';
import { formatShare, formatValue, shareOf } from '../contract/format.ts';
import { fitLabel, smallerCalls } from '../contract/frame-label.ts';
import type { Query } from '../contract/query.ts';
import type { Frame, Graph } from '../contract/schemas/views.ts';
import { escapeMarkup } from './markup.ts';

const sizePx = { graph: 1200, margin: 10, heading: 34, row: 19, labelPadding: 8 };
/** The page's light theme. */
const colours = { panel: '#ffffff', text: '#1d1f23', muted: '#5b5f68', mark: '#cfb2ff' };

/** An estimate, since the font is the viewer's. Each label is also clipped to its frame. */
function textWidthPx(text: string): number {
  let widthPx = 0;
  for (const letter of text)
    widthPx += /[ijlrtf.,:()[\] ]/.test(letter)
      ? 3.8
      : /[mwMW\u2e80-\uffff]/.test(letter)
        ? 11.5
        : letter < 'a'
          ? 8
          : 6.7;
  return widthPx;
}

interface Box {
  x: number;
  level: number;
  width: number;
}

function layOut(frames: Frame[]): Box[] {
  const boxes: (Box & { nextChildX: number })[] = [];
  for (const { parent, inclusive } of frames) {
    const above = boxes[parent];
    const x = above?.nextChildX ?? sizePx.margin;
    const width = shareOf(inclusive, frames[0].inclusive) * sizePx.graph;
    if (above) above.nextChildX += width;
    boxes.push({ x, level: (above?.level ?? -1) + 1, width, nextChildX: x });
  }
  return boxes;
}

function drawFrame(
  { methods, unit, frames }: Graph,
  frame: Frame,
  { x, level, width }: Box,
  hasMarks: boolean,
): string {
  const method = frame.method < 0 ? undefined : methods[frame.method];
  const { hue, light } = shadeOf(method);
  const fill = frame.marked ? colours.mark : hsl(hue, light);
  const opacity = hasMarks && !frame.marked ? 0.5 : method ? 1 : 0.55;
  const amount = `${formatValue(frame.inclusive, unit)}, ${formatShare(shareOf(frame.inclusive, frames[0].inclusive))} of ${formatValue(frames[0].inclusive, unit)}`;
  const label = fitLabel(method, width - sizePx.labelPadding, textWidthPx);
  const size = `width="${width.toFixed(2)}" height="${sizePx.row}"`;
  const style = method ? '' : ` font-style="italic" fill="${colours.muted}"`;
  return [
    `<g transform="translate(${x.toFixed(2)},${sizePx.heading + level * sizePx.row})">`,
    `<title>${escapeMarkup(`${method?.displayName ?? smallerCalls} (${amount}${method?.isUnknown ? ', unknown: work or a wait' : ''})`)}</title>`,
    `<rect ${size} rx="2" fill="${fill}" fill-opacity="${opacity}" stroke="${colours.panel}"/>`,
    label && `<svg ${size}><text x="${sizePx.labelPadding / 2}" y="13.5"${style}>${escapeMarkup(label)}</text></svg>`,
    '</g>\n',
  ].join('');
}

/** The flame graph as the page prunes, colours and labels it. It has no script. */
export function* svg(profile: FilteredProfile, query: Query, title: string): Generator<string> {
  const graph = buildGraph(profile, query);
  const boxes = layOut(graph.frames);
  const width = sizePx.graph + 2 * sizePx.margin;
  const height = sizePx.heading + (Math.max(...boxes.map(({ level }) => level)) + 1) * sizePx.row + sizePx.margin;
  const direction = query.direction === 'bottom-up' ? ', bottom-up' : '';
  const heading = escapeMarkup(`${title}, ${formatValue(graph.frames[0].inclusive, graph.unit)}${direction}`);
  const hasMarks = graph.frames.some(({ marked }) => marked);

  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="system-ui, 'Segoe UI', sans-serif" font-size="12" fill="${colours.text}">\n`;
  yield `<title>${heading}</title>\n<rect width="100%" height="100%" fill="${colours.panel}"/>\n`;
  yield `<text x="${sizePx.margin}" y="22" font-size="14" font-weight="600">${heading}</text>\n`;
  for (const [index, frame] of graph.frames.entries()) yield drawFrame(graph, frame, boxes[index], hasMarks);
  yield '</svg>\n';
}
