import type { Method } from '../../server/contract/schemas/basics.ts';
import type { Crumb } from '../../server/contract/schemas/views.ts';

interface Drillable {
  breadcrumb: Crumb[];
  methods: Method[];
  frames: { parent: number; method: number }[];
}

export const stepsOf = (breadcrumb: Crumb[]): string[] => breadcrumb.map(({ step }) => step);

/** The path of a frame. The step into "smaller calls" says how many wider siblings were drawn. */
export function pathOf({ breadcrumb, frames, methods }: Drillable, index: number): string[] {
  const below: string[] = [];
  for (let at = index; at > 0; at = frames[at].parent) {
    const { parent, method } = frames[at];
    below.unshift(methods[method]?.key ?? `-${frames.filter((each) => each.parent === parent).length - 1}`);
  }
  const above = stepsOf(breadcrumb);
  // A method inside "smaller calls" is still its caller's child.
  if (above.at(-1)?.startsWith('-') && below.length && !below[0].startsWith('-')) above.pop();
  return [...above, ...below];
}

/** Where a click leads: into the frame, or one step up from the frame that is already on top. */
export const drillTarget = (graph: Drillable, index: number): string[] =>
  index === 0 ? stepsOf(graph.breadcrumb).slice(0, -1) : pathOf(graph, index);
