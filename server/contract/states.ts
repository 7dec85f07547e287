import { threadStates, type ThreadState } from './filters.ts';
import { formatShare, shareOf } from './format.ts';
import type { States } from './schemas/basics.ts';

export const totalOfStates = (states: States): number => threadStates.reduce((sum, state) => sum + states[state], 0);

/** Only inferred states can be unknown, and only measured ones preempted, so those are left out where there is none. */
export const statesToShow = (...all: States[]): ThreadState[] =>
  threadStates.filter(
    (state) => (state !== 'unknown' && state !== 'preempted') || all.some((states) => states[state] > 0),
  );

/** Such as "12.0% running, 3.0% blocked, 85.0% idle". */
export const formatStates = (states: States): string =>
  states.running > 0 && states.running === totalOfStates(states)
    ? '100% running, and no waiting was recorded'
    : statesToShow(states)
        .map((state) => `${formatShare(shareOf(states[state], totalOfStates(states)))} ${state}`)
        .join(', ');

export const stateSources = {
  measured: "The system's clocks say when each thread ran.",
  inferred: 'No clock was recorded, so frames and sample types tell running from waiting.',
};

export const whatUnknownMeans = 'It may be a solver at full speed, or a poll that sleeps.';
export const howToFindOut = "A recording by dotflame record would tell, since it holds each thread's processor time.";
