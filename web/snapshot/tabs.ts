import type { Component } from 'svelte';
import type { FilterName } from '../../server/contract/filters.ts';
import { isOfHeap } from '../../server/contract/metric-labels.ts';
import type { Summary } from '../../server/contract/schemas/summary.ts';

/** What a `*Tab.svelte` exports as `tab`, which is all that it takes to add one. */
export interface Tab {
  /** The value of `view` in a URL. */
  id: string;
  label: string;
  /** Its label where the snapshot is only a heap, if that differs. */
  heapLabel?: string;
  /** Its place in the bar, and up to 9 its number key. */
  order: number;
  /** Whether the bar offers it. A link can open it either way. */
  isOffered?(summary: Summary | undefined): boolean;
  /** What it is for, and how to get a snapshot that has it. */
  whenAbsent?: { shows: string; choice: string; command: string };
  /** It shows a drill-down, top-down or bottom-up. Beside any other tab, the tables have none either. */
  hasDrillDown?: boolean;
  /** The filters that it applies, if not all. The page says which it ignores. */
  obeys?: FilterName[];
  /** It has something to show for a trace without stacks. */
  needsNoStacks?: boolean;
  /** It marks what the search finds. */
  searches?: boolean;
  /** It is about the selected method, so the selection's bar leads to it, and the bar of tabs does not. */
  isOfSelection?: boolean;
  /** It takes the place of the hotspot tables too. */
  isWide?: boolean;
}

export const isOnlyHeap = (summary: Summary | undefined): boolean => isOfHeap(summary?.metrics.at(0));

const modules = import.meta.glob<{ tab: Tab; default: Component }>('../*/*Tab.svelte', { eager: true });

export const tabs = Object.values(modules)
  .map(({ tab, default: Content }) => ({ ...tab, Content }))
  .sort((a, b) => a.order - b.order);
