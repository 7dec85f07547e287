import type { Provider } from './provider-syntax.ts';

/**
 * Events that a program can write so often that they slow it. The recorder gives each kind a session of its own, and takes it
 * in slices once it costs more than its share. The decoder's SlicedEvents knows these names.
 */
export interface CostlyEvents {
  name: keyof typeof budgets;
  providers: Provider[];
  /** Where the providers also bring events that the recording has already, or does not need. */
  keptEvents?: number[];
  /** Of the processor time that the program uses, or of one core. Without it, every event is recorded. */
  share?: number;
  /** The processor time that an event takes in the program and in the recorder, apart from walking its stack. */
  eventNs: number;
  /** The lengths of the slices, in turn. A request is explained only if it fits into one. */
  sliceSeconds: number[];
  /** It is recorded only while these are. */
  within?: string;
}

/** A throw also has its type and message written out, and its handlers named. */
const budgets = {
  exceptions: { share: 0.01, sliceSeconds: [0.05], eventNs: 6500 },
  contention: { share: 0.02, sliceSeconds: [0.05] },
  allocations: { share: 0.04, sliceSeconds: [0.1] },
  details: { share: 0.05, sliceSeconds: [0.1, 0.2, 0.4, 0.8, 1.6], within: 'requests' },
  requests: { share: 0.04, sliceSeconds: [1, 1, 2] },
};

/** Of the time, for which the runtime's sampler may stop the program. An armed recording can last for days. */
export const samplerShares = { recording: 0.05, armed: 0.02 };

export const costly = (name: CostlyEvents['name'], providers: Provider[], keptEvents?: number[]): CostlyEvents => ({
  name,
  providers,
  keptEvents,
  eventNs: 2500,
  ...budgets[name],
});
