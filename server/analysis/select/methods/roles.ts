import { Role } from '../../../dotnet/frame-roles.ts';
import { rolesOfName } from '../../../dotnet/match-frames.ts';
import { FunctionKind, isOfObjects, isNative, type Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';
import { methodsOf } from './methods.ts';

/** The roles of each function. */
export const classifyFrames = memoize((dataset: Dataset): Uint32Array => {
  const { name, kind } = methodsOf(dataset).functions;
  const roles = new Uint32Array(name.length);
  for (let fn = 1; fn < name.length; fn++) {
    if (kind[fn] === FunctionKind.unnamed || isNative(kind[fn])) roles[fn] = Role.opaque;
    else if (kind[fn] !== FunctionKind.type && !isOfObjects(kind[fn])) roles[fn] = rolesOfName(name[fn]);
  }
  return roles;
});
