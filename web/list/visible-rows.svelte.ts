import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
  type VirtualItem,
} from '@tanstack/virtual-core';
import { untrack } from 'svelte';
import { on } from 'svelte/events';

const usualRowPx = 31;

/** Where a snapshot was opened from. The browser scrolls back only for the window, not for a panel. */
let left: { url: string; scrollTop: number; measured: VirtualItem[] } | undefined;

/** The rows of a long table that are in sight or near it. Create it while a component starts. */
export class VisibleRows {
  items = $state.raw<VirtualItem[]>([]);
  /** The heights of the rows that are not drawn. */
  abovePx = $state(0);
  belowPx = $state(0);
  private scroller: HTMLElement | null = null;
  private readonly place = left?.url === location.href ? left : undefined;
  private readonly virtualizer = new Virtualizer<HTMLElement, HTMLElement>({
    count: 0,
    // Enough for Tab to find a next row, which then scrolls into sight.
    overscan: 10,
    estimateSize: () => usualRowPx,
    getScrollElement: () => this.scroller,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    initialOffset: this.place?.scrollTop,
    initialMeasurementsCache: this.place?.measured,
    onChange: () => this.update(),
  });

  constructor(keysOf: () => string[]) {
    $effect.pre(() => {
      const keys = keysOf();
      this.virtualizer.setOptions({ ...this.virtualizer.options, count: keys.length, getItemKey: (at) => keys[at] });
      untrack(() => this.update());
    });
  }

  /** For the table, whose parent scrolls. */
  attachTable = (table: HTMLElement): (() => void) => {
    const scroller = (this.scroller = table.parentElement ?? table);
    const unmount = this.virtualizer._didMount();
    untrack(() => this.virtualizer._willUpdate());
    const keepPlace = (): void => {
      left = { url: location.href, scrollTop: scroller.scrollTop, measured: this.virtualizer.takeSnapshot() };
    };
    // While capturing, since the link changes the URL.
    const stopListening = on(table, 'click', keepPlace, { capture: true });
    return () => {
      stopListening();
      unmount();
    };
  };

  /** For each row, which also needs its `data-index`. */
  attachRow = (row: HTMLElement): (() => void) => {
    untrack(() => this.virtualizer.measureElement(row));
    return () => this.virtualizer.measureElement(null);
  };

  private update(): void {
    const items = this.virtualizer.getVirtualItems();
    this.items = items;
    this.abovePx = items.at(0)?.start ?? 0;
    this.belowPx = this.virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0);
  }
}
