import { FunctionKind } from '../../../../model/dataset.ts';
import type { StackTransform } from './plan.ts';

/** A native library is one frame, and a wait ends in the method that waits. */
export const dropNativeDetails: StackTransform = (plan, { showNative }) => {
  const { kind } = plan.methods.functions;
  if (!showNative) plan.drop((fn) => kind[fn] === FunctionKind.nativeDetail);
};
