/**
 * `work` may be what the program is for, `waste` never is, and what is `ambient` occurs in every program. An account
 * matters if it has a `share` of the threads' time and keeps `load` threads busy, or adds `requestMs` to a route's requests.
 */
export const natures = {
  work: { share: 0.3, load: 0.25, requestMs: 75 },
  waste: { share: 0.15, load: 0.1, requestMs: 10 },
  /** Calls that cost little beside a local database cost far more across a network. */
  repetition: { share: 0.15, load: 0.1, requestMs: 2 },
  ambient: { share: 0.5, load: 0.4, requestMs: Infinity },
};

/** Every other threshold of a diagnosis. docs/reference.md has the method. */
export const least = {
  /** Of an account, for a mechanism or a frame to be its cause. Of a route's latency, for an account to matter there. */
  majorShare: 0.3,
  /** Of an account, to be listed as its consequence. */
  minorShare: 0.1,
  /** Of the ledger, for a method to get an account. */
  ownerShare: 0.01,
  /** Of a recording: what lasts or recurs through this much of it goes on throughout. */
  lastingShare: 0.8,
  samples: 50,
  amountMs: 250,
  /** A stall holds others up, and a burst keeps a core busy in a quiet program. */
  stallMs: 100,
  burstMs: 1000,
  /** A rare path is this many times as slow as its route's median. */
  timesMedian: 10,
  repeats: 3,
  callsPerRequest: 10,
  /** Many a service on another network takes a good part of this by design. */
  slowCallMs: 250,
  /** For each failure, to be a retry's. */
  pauseMs: 1,
  compiledRegexes: 100,
  /** A cheap throw and catch. Before .NET 9 it costs more, in native code that leaves no frame to measure. */
  throwMs: { managed: 0.002, native: 0.015 },
  failingShare: 0.05,
  /** In the stacks of one moment. */
  waiters: { lock: 3, task: 4, await: 10, request: 3 },
  /** Of a heap: what grew under the user's types or under others, what one snapshot alone holds, and what grew in the seconds of a case. */
  leakBytes: { users: 100e3, others: 1e6, alone: 20e6, inCase: 5e6 },
  leakShare: { grown: 0.01, alone: 0.5, ofItself: 0.1, ofSite: 0.9 },
  /** For slight growth to count, and for a package's type to count as the user's would. A pool has fewer. */
  leakObjects: { slight: 1000, ofPackage: 200 },
  undisposed: 10,
  /** A warm program loads a few when it first takes a path, and when it is first recorded. */
  assemblies: 50,
  /** Growth in a recording that is worth a closer look, and how long a recording must be to judge native memory's. */
  unexplainedBytes: 3e6,
  longerMs: 25_000,
  /** Between two looks at the stacks, for a queue to be no passing one. */
  queueGrowth: 1.25,
  /** Of the earlier requests, for the check of a fix to count, and how many a route must have had for their lack to be no chance. */
  sameLoad: 0.25,
  routeRequests: 10,
  /** For a cause to be gone: what its route must gain, and what may be left of a busy method. */
  fixGain: 0.15,
  fixLeaves: 0.25,
  /** Of a series: each of two steps, all of them together, and the time that they take. */
  rise: {
    heap: { share: 0.05, step: 5e6, total: 20e6, spanMs: 30_000 },
    backlog: { share: 0.1, step: 5, total: 10, spanMs: 9000 },
    /**
     * In each quarter it keeps that share of its mean `pace`. The runtime itself takes native memory as a program warms up, for each byte
     * of code and files that it loads, and for each byte of the heap. That much does not count.
     */
    native: { pace: 0.5, total: 20e6, spanMs: 7000, readings: 4, perCode: 2, perHeap: 0.05 },
  },
  /** Of counters, in their own units. */
  vitals: {
    cpu: 80,
    busyCores: 0.85,
    spinningCores: 0.2,
    finished: 5,
    gc: 10,
    queue: 10,
    exceptions: 50,
    contention: 50,
    latency: 500,
  },
};

/** Those of a comparison, as shares of the earlier total unless they say otherwise. */
export const changes = {
  /** For the total of two runs to have changed, and for a part of it to be a cause. */
  leastChange: 0.06,
  leastShare: 0.025,
  /** Of a wait itself. On a machine that is wholly crowded, a cause of waiting needs `crowdedShare` more. */
  waitScatter: 0.15,
  crowdedShare: 0.15,
  /** Of the wait for a core, which other waits can hold besides its change. */
  readyShare: 0.25,
  /** The host's theft is known only of the whole machine, and can hit one thread this much harder. */
  stolenMargin: 1.5,
  /** Of the time in which it wanted a core, for a warning. */
  crowded: 0.5,
  /** For a change in how many threads work at once, and that much more on a wholly crowded machine. */
  overlapShare: 0.1,
  crowdedOverlap: 0.4,
  /** Of the largest change, for a deeper method to answer for its own. Of a cause, for a mechanism or a callee to be named. */
  ownerShare: 0.25,
  mechanismShare: 0.15,
  most: 0.6,
  nearlyAll: 0.85,
  /** Growth in waiting that may be rest, or in causes that noise makes up for, and in one route's median. */
  restShare: 0.1,
  routeShare: 0.25,
  /** Of the requests: a change in how many fail, and how many must go to the same routes. */
  failingShare: 0.05,
  alikeShare: 0.25,
  /** Of a recording's length. */
  sameLength: 0.1,
  fullLoad: 0.8,
  fewestSamples: 200,
  mostUnnamedShare: 0.2,
  /** For a method or a leak to fail a gate by itself. */
  gatedShare: 0.05,
  /** The runtime's own caches, and taking the first snapshot, add up to about 1 MB. */
  heap: { scatter: 0, bytes: 1e6 },
  besideHeap: { scatter: 0.25, bytes: 20e6 },
};
