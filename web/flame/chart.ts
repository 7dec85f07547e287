import flamegraph, { type FlameNode } from 'd3-flame-graph';
import { select } from 'd3-selection';
import { fitLabel } from '../../server/contract/frame-label.ts';
import type { Method } from '../../server/contract/schemas/basics.ts';

export const rowHeightPx = 19;
const labelPaddingPx = 8;

/** A frame to draw. Each comes after its parent. */
export interface ChartFrame {
  parent: number;
  inclusive: number;
  method?: Method;
  colour: string;
  marked?: boolean;
}

interface Datum {
  index: number;
  value: number;
  children: Datum[];
}

const ruler = document.createElement('canvas').getContext('2d') as CanvasRenderingContext2D;

ruler.font = "12px system-ui, -apple-system, 'Segoe UI', sans-serif";

/** Given a tooltip, the library adds no native title to each frame. The page draws its own tooltip. */
const noTooltip = Object.assign(() => {}, { show() {}, hide() {} });

/** The library writes into its data, so every drawing gets fresh objects. */
function toNested(frames: ChartFrame[], isDrawn: (index: number) => boolean): Datum {
  const data = frames.map(({ inclusive }, index): Datum => ({ index, value: inclusive, children: [] }));
  frames.forEach(({ parent }, index) => isDrawn(index) && data[parent]?.children.push(data[index]));
  return data[0];
}

/** Draws the frames into `host` and gives the element of each. Zoom and search are the server's, not the library's. */
export function drawChart(
  host: HTMLElement,
  frames: ChartFrame[],
  widthPx: number,
  isDrawn: (index: number) => boolean,
): SVGGElement[] {
  const widthOf = ({ x0, x1 }: FlameNode<Datum>): number => (x1 - x0) * widthPx;
  const chart = flamegraph<Datum>()
    .width(widthPx)
    .cellHeight(rowHeightPx)
    .inverted(true)
    .transitionDuration(0)
    .tooltip(noTooltip)
    .getName(() => '')
    .setColorMapper(() => '');
  // Drawn off the page, so that the browser lays it out once, when it is finished.
  const sheet = document.createElement('div');
  chart(select<HTMLElement, Datum>(sheet).datum(toNested(frames, isDrawn)));

  // The library would grow each rectangle over 250 ms and write its label a tick late.
  (select(sheet).selectAll('g, rect, div') as unknown as { interrupt(): void }).interrupt();

  const elements: SVGGElement[] = [];
  select(sheet)
    .selectAll<SVGGElement, FlameNode<Datum>>('g')
    .on('click mouseover mouseout', null)
    .each(function (node) {
      const { method, colour, marked } = frames[node.data.index];
      elements[node.data.index] = this;
      this.dataset.frame = String(node.data.index);
      this.setAttribute('name', method?.label ?? '');
      if (marked) this.classList.add('marked');
      if (method?.isUnknown) this.classList.add('unknown');
      if (!method) this.classList.add('smaller');
      const rect = this.firstChild as SVGRectElement;
      rect.setAttribute('width', String(widthOf(node)));
      rect.style.fill = colour;
      const mark = method?.isUnknown ? '? ' : '';
      const label = fitLabel(method, widthOf(node) - labelPaddingPx, (text) => ruler.measureText(mark + text).width);
      this.lastChild?.remove();
      if (label)
        select(this)
          .append('text')
          .attr('x', labelPaddingPx / 2)
          .attr('y', 13.5)
          .text(mark + label);
    });
  host.replaceChildren(...sheet.childNodes);
  return elements;
}
