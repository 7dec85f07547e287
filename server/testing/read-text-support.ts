import { readText } from '../formats/text/read-text.ts';
import type { Dataset } from '../model/dataset.ts';

/** Reads from memory, at most `chunkBytes` at a time. */
export function readBytes(content: Buffer | string, chunkBytes = Infinity): Dataset {
  const bytes = Buffer.from(content);
  return readText({
    sizeBytes: bytes.length,
    read: (into, offset) => bytes.copy(into, 0, offset, Math.min(bytes.length, offset + chunkBytes)),
  });
}

export const totalOf = ({ metrics }: Dataset): number =>
  metrics[0].rows.weight.reduce((sum, weight) => sum + weight, 0);
export const warningsOf = ({ warnings }: Dataset): string[] => warnings.map(({ code }) => code);

function weightsBy(
  { metrics: [{ rows: time }] }: Dataset,
  keysOf: (node: number) => string[],
  scale = 1,
): Record<string, number> {
  const sums = new Map<string, number>();
  time.node.forEach((node, row) => {
    for (const key of keysOf(node)) sums.set(key, (sums.get(key) ?? 0) + time.weight[row] * scale);
  });
  return Object.fromEntries([...sums].filter(([, sum]) => sum > 0).map(([key, sum]) => [key, Number(sum.toFixed(6))]));
}

function stackOf({ tree, functions }: Dataset, leaf: number): string[] {
  const names: string[] = [];
  for (let node = leaf; node > 0; node = tree.parent[node]) names.push(functions.name[tree.fn[node]]);
  return names.reverse();
}

export const exclusiveOf = (profile: Dataset): Record<string, number> =>
  weightsBy(profile, (node) => [profile.functions.name[profile.tree.fn[node]]]);

export const inclusiveOf = (profile: Dataset): Record<string, number> =>
  weightsBy(profile, (node) => [...new Set(stackOf(profile, node))]);

export const stacksOf = (profile: Dataset, scale = 1): Record<string, number> =>
  weightsBy(profile, (node) => [stackOf(profile, node).join(';')], scale);
