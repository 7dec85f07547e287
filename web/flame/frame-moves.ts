type Linked = { parent: number };

export function levelsOf(frames: Linked[]): number[] {
  const levels: number[] = [];
  for (const { parent } of frames) levels.push((levels[parent] ?? -1) + 1);
  return levels;
}

/** The frame that an arrow key leads to, or undefined for any other key. At an edge it stays put. */
export function neighbourOf(frames: Linked[], from: number, key: string): number | undefined {
  if (key === 'ArrowUp') return Math.max(0, frames[from].parent);
  if (key === 'ArrowDown') return frames[from + 1]?.parent === from ? from + 1 : from;
  if (key !== 'ArrowLeft' && key !== 'ArrowRight') return undefined;

  const levels = levelsOf(frames);
  const beside =
    key === 'ArrowRight' ? levels.indexOf(levels[from], from + 1) : levels.slice(0, from).lastIndexOf(levels[from]);
  return beside < 0 ? from : beside;
}

type Keyed = Linked & { method?: { key: string } };

const keyOf = ({ method }: Keyed): string => method?.key ?? '';

/** The methods from the top down to a frame. Unlike its index, they find it again in the next answer. */
export function trailOf(frames: Keyed[], index: number): string[] {
  const trail: string[] = [];
  for (let at = index; at >= 0; at = frames[at].parent) trail.push(keyOf(frames[at]));
  return trail.reverse();
}

export function frameOn(frames: Keyed[], trail: string[]): number | undefined {
  let found = -1;
  let depth = 0;
  for (let index = 0; index < frames.length && depth < trail.length; index++) {
    if (frames[index].parent !== found || keyOf(frames[index]) !== trail[depth]) continue;
    found = index;
    depth++;
  }
  return depth && depth === trail.length ? found : undefined;
}
