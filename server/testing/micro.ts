import { expect } from 'vitest';

interface Top {
  total: number;
  rows: { name: string; inclusive: number }[];
}

/** Holds the totals of `top --json` against the shares that the Workload's `micro` printed. */
export function expectSharesOfOwnClock({ rows }: Top, printed: string): void {
  const timed = Object.entries<number>(JSON.parse(printed));
  const totals = timed.map(([name]) => rows.find((row) => row.name.endsWith(`Micro.${name}`))?.inclusive ?? 0);
  const all = totals.reduce((sum, total) => sum + total);
  const points = timed.map(([name, share], index) => [name, Math.round(1000 * (totals[index] / all - share)) / 10]);
  expect(points).toHaveLength(6);
  expect(points.filter(([, off]) => !(Math.abs(Number(off)) <= 3))).toEqual([]);
}
