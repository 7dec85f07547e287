import type { MeterSettings } from './counter-list.ts';
import { askHelper, thisMachine, type Place } from './machine.ts';

/** What other monitoring tools have turned on in a program. A runtime has one of each, so asking for another would change theirs. */
export interface OtherTools {
  /** The interval of each provider's EventCounters, by its name in lower case. */
  counterSeconds: Partial<Record<string, number>>;
  /** One is connected, but what it asked for could not be read. */
  isUnknown?: boolean;
  usesBridge: boolean;
  hasTracer: boolean;
  meters?: MeterSettings | null;
}

export const noOtherTools: OtherTools = { counterSeconds: {}, usesBridge: false, hasTracer: false };

/** A watch that asks has not begun its session yet. */
export async function findOtherTools(
  pid: number,
  { machine = thisMachine }: Place,
  idleWatches = 0,
): Promise<OtherTools> {
  const ask = async (...words: (string | number)[]): Promise<OtherTools | undefined> =>
    (await askHelper<{ tools: OtherTools }>(machine, words.map(String), 10_000)).tools;
  return (await ask('tools', pid)) ?? (await ask('guess', pid, idleWatches)) ?? noOtherTools;
}
