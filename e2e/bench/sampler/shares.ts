/** Stands for the stack of a thread that runs no managed code, such as the background collector's. */
export const noMethod = '[no managed frame]';

/** A dynamic method's signature gives some types by address. */
export const methodKey = (name: string, signature: string): string =>
  name + signature.slice(signature.indexOf('(')).replace(/\bpMT: (0x)?[0-9a-f]+/gi, '[type]');

export interface Stack {
  /** Only the managed frames, innermost first. */
  methods: string[];
  weight: number;
  /** It does not reach the start of its thread. */
  isBroken: boolean;
}

/** In per cent. A method's own share includes the native code and the kernel beneath it. */
export interface Shares {
  own: Map<string, number>;
  total: Map<string, number>;
  broken: number;
}

export function sharesOf(stacks: Stack[]): Shares {
  const whole = stacks.reduce((sum, { weight }) => sum + weight, 0);
  if (!whole) throw new Error('There are no samples.');
  const shares: Shares = { own: new Map(), total: new Map(), broken: 0 };
  for (const { methods, weight, isBroken } of stacks) {
    const share = (100 * weight) / whole;
    const add = (sums: Map<string, number>, method: string) => sums.set(method, (sums.get(method) ?? 0) + share);
    // The runtime's sampler hides the stubs of native calls, so they count as their callers.
    const shown = methods.filter((method) => !method.includes('.IL_STUB_'));
    if (shown.length === 0) shown.push(noMethod);
    add(shares.own, shown[0]);
    for (const method of new Set(shown)) add(shares.total, method);
    if (isBroken) shares.broken += share;
  }
  return shares;
}

export interface Difference {
  method: string;
  measured: number;
  reference: number;
  points: number;
}

/** Of every method that either has, largest first. */
export const differences = (measured: Map<string, number>, reference: Map<string, number>): Difference[] =>
  [...new Set([...measured.keys(), ...reference.keys()])]
    .map((method) => ({ method, measured: measured.get(method) ?? 0, reference: reference.get(method) ?? 0 }))
    .map((pair) => ({ ...pair, points: Math.abs(pair.measured - pair.reference) }))
    .sort((a, b) => b.points - a.points);
