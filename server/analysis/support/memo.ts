import { checkpoint } from './cancellation.ts';

/** Caches one result per object, like a `ConditionalWeakTable`: the result is freed with its owner. */
export function memoize<Owner extends object, Value>(compute: (owner: Owner) => Value): (owner: Owner) => Value {
  const values = new WeakMap<Owner, Value>();
  return (owner) => {
    if (!values.has(owner)) {
      checkpoint();
      values.set(owner, compute(owner));
    }
    return values.get(owner) as Value;
  };
}

/** An LRU cache per owner. The results hold whole columns, so keep `capacity` small. */
export function recentResults<Owner extends object, Value>(
  capacity: number,
): (owner: Owner, key: string, compute: () => Value) => Value {
  const resultsOf = memoize<Owner, Map<string, Value>>(() => new Map());
  return (owner, key, compute) => {
    const results = resultsOf(owner);
    if (!results.has(key)) checkpoint();
    const value = results.has(key) ? (results.get(key) as Value) : compute();
    results.delete(key);
    results.set(key, value);
    if (results.size > capacity) results.delete(results.keys().next().value as string);
    return value;
  };
}

/** Caches one result per string. It is meant for modules and signatures, which repeat a lot. */
export function memoizeText<Value>(compute: (text: string) => Value): (text: string) => Value {
  const values = new Map<string, Value>();
  return (text) => values.get(text) ?? (values.set(text, compute(text)).get(text) as Value);
}
