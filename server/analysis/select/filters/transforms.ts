import { keepMeasuredIterations } from './samples/measured.ts';
import { keepProcess } from './samples/process.ts';
import { keepRange } from './samples/range.ts';
import { keepRequests } from './samples/request.ts';
import { keepState } from './samples/state.ts';
import { keepTags } from './samples/tag.ts';
import { keepThreads } from './samples/thread.ts';
import { liftAsyncBodies } from './stacks/async-stubs.ts';
import { detachContinuations } from './stacks/continuations.ts';
import { focusOnMethod } from './stacks/focus.ts';
import { foldAssemblies } from './stacks/fold.ts';
import { dropGcPolls } from './stacks/gc-polls.ts';
import { hideMethods } from './stacks/hide.ts';
import { dropFrameworkCode } from './stacks/just-my-code.ts';
import { dropNativeDetails } from './stacks/native.ts';
import { dropPlumbing } from './stacks/plumbing.ts';
import { collapseRecursiveCalls } from './stacks/recursion.ts';
import { gatherTruncatedStacks } from './stacks/truncated.ts';
import { dropTypes } from './stacks/types.ts';

export const sampleTransforms = [
  keepProcess,
  keepTags,
  keepThreads,
  keepState,
  keepRange,
  keepRequests,
  keepMeasuredIterations,
];

/** Their hooks run in this order. */
export const stackTransforms = [
  dropTypes,
  dropFrameworkCode,
  dropPlumbing,
  dropGcPolls,
  dropNativeDetails,
  hideMethods,
  gatherTruncatedStacks,
  detachContinuations,
  focusOnMethod,
  foldAssemblies,
  liftAsyncBodies,
  collapseRecursiveCalls,
];
