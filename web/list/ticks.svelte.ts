import { toggled } from '../state/actions.ts';

/** The snapshots that are ticked for a comparison or a merge. They outlive the list, so that one can be looked at in between. */
class Ticks {
  paths = $state.raw<string[]>([]);

  clear(): void {
    this.paths = [];
  }

  toggle(path: string): void {
    this.paths = toggled(this.paths, path);
  }
}

export const ticks = new Ticks();
