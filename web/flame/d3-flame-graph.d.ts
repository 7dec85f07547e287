declare module 'd3-flame-graph' {
  import type { Selection } from 'd3-selection';

  export interface FlameNode<Datum> {
    data: Datum;
    depth: number;
    x0: number;
    x1: number;
  }

  /** The part of the library's interface that chart.ts uses. */
  export interface FlameChart<Datum> {
    (selection: Selection<HTMLElement, Datum, null, undefined>): void;
    width(pixels: number): this;
    cellHeight(pixels: number): this;
    inverted(rootOnTop: boolean): this;
    transitionDuration(durationMs: number): this;
    getName(nameOf: (node: FlameNode<Datum>) => string): this;
    setColorMapper(colourOf: (node: FlameNode<Datum>) => string): this;
    tooltip(tooltip: (() => void) & { show(): void; hide(): void }): this;
  }

  export default function flamegraph<Datum>(): FlameChart<Datum>;
}
