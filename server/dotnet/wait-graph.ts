import type { Resource, Wait } from '../contract/schemas/stacks.ts';

export interface Waits {
  threads: { id: number; wait?: Wait }[];
  awaiting: { wait?: Wait }[];
  resources: Resource[];
}

/** A party is a thread's place among the threads, or after those a chain's among the chains. */
export interface WaitGraph {
  /** For each party, a holder of what it waits for: one that can never go on, if there is one. */
  next: (number | undefined)[];
  /** The deadlocks, in each of which a party waits for the next. */
  cycles: number[][];
  /** Those that are neither in a deadlock nor behind one. */
  free: Set<number>;
}

/** Whoever waits for nothing goes on, and so in turn does whoever waits only for those. The rest are in a deadlock or behind one. */
export function followWaits({ threads, awaiting, resources }: Waits): WaitGraph {
  const waits = [...threads, ...awaiting].map(({ wait }) => wait);
  const partyOf = new Map(threads.map(({ id }, party) => [id, party]));
  const holders = resources.map((resource) => [
    ...resource.threads.flatMap((id) => partyOf.get(id) ?? []),
    ...resource.chains.map((chain) => threads.length + chain),
  ]);
  const needed = resources.map(({ needs }, at) =>
    Math.min(holders[at].length, { all: Infinity, one: 1, unknown: 0 }[needs]),
  );
  const [held, waiters] = [waits.map((): number[] => []), resources.map((): number[] => [])];
  holders.forEach((parties, resource) => parties.forEach((party) => held[party].push(resource)));
  const free = new Set<number>();
  waits.forEach((wait, party) =>
    !wait || wait.hasTimeout || !needed[wait.resource] ? free.add(party) : waiters[wait.resource].push(party),
  );
  // A Set's loop also visits what is added meanwhile.
  for (const party of free)
    for (const resource of held[party])
      if (--needed[resource] === 0) waiters[resource].forEach((each) => free.add(each));

  const chosen = holders.map((parties) => parties.find((party) => !free.has(party)) ?? parties.at(0));
  const next = waits.map((wait) => wait && chosen[wait.resource]);
  const seen = new Set(free);
  const cycles = waits.flatMap((_, start) => {
    const path: number[] = [];
    let party: number | undefined = start;
    for (; party !== undefined && !seen.has(party); party = next[party]) {
      seen.add(party);
      path.push(party);
    }
    return party !== undefined && path.includes(party) ? [path.slice(path.indexOf(party))] : [];
  });
  return { next, cycles, free };
}
