import { toggled } from '../state/actions.ts';

/** The snapshots that are ticked for a comparison or a merge. They outlive the list, so that Back finds them. */
class Ticks {
  paths = $state.raw<string[]>([]);

  toggle(path: string): void {
    this.paths = toggled(this.paths, path);
  }
}

export const ticks = new Ticks();
