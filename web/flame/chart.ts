import flamegraph, { type FlameNode } from 'd3-flame-graph';
import { select } from 'd3-selection';
import { fitLabel } from '../../server/contract/frame-label.ts';
import { leastElementPx, rowHeightPx, type Box, type ChartFrame } from './layout.ts';

const labelPaddingPx = 8;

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

/** Draws the wide frames into `host`, and gives the element of each. Zoom and search are the server's, not the library's. */
export function drawChart(host: HTMLElement, frames: ChartFrame[], boxes: Box[], levelCount: number): SVGGElement[] {
  const isDrawn = (index: number): boolean => boxes[index].widthPx >= leastElementPx && boxes[index].level < levelCount;
  const chart = flamegraph<Datum>()
    .width(boxes[0].widthPx)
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
      const { method, colour } = frames[node.data.index];
      const { leftPx, widthPx, level } = boxes[node.data.index];
      // The library does not see the narrow frames that may lie before this one.
      this.setAttribute('transform', `translate(${leftPx},${level * rowHeightPx})`);
      elements[node.data.index] = this;
      this.dataset.frame = String(node.data.index);
      this.setAttribute('name', method?.label ?? '');
      if (method?.isUnknown) this.classList.add('unknown');
      if (!method) this.classList.add('smaller');
      const rect = this.firstChild as SVGRectElement;
      rect.setAttribute('width', String(widthPx));
      rect.style.fill = colour;
      const mark = method?.isUnknown ? '? ' : '';
      const label = fitLabel(method, widthPx - labelPaddingPx, (text) => ruler.measureText(mark + text).width);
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
