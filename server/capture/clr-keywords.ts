import { DotflameError } from '../contract/errors.ts';

/** The bit of each of the runtime's keywords, by the names that dotnet-trace gives them. */
const bits = new Map(
  Object.entries({
    gc: 0,
    gchandle: 1,
    fusion: 2,
    assemblyloader: 2,
    loader: 3,
    jit: 4,
    ngen: 5,
    startenumeration: 6,
    endenumeration: 7,
    security: 10,
    appdomainresourcemanagement: 11,
    jittracing: 12,
    interop: 13,
    contention: 14,
    exception: 15,
    threading: 16,
    jittedmethodiltonativemap: 17,
    overrideandsuppressngenevents: 18,
    type: 19,
    gcheapdump: 20,
    gcsampledobjectallocationhigh: 21,
    gcheapsurvivalandmovement: 22,
    gcheapcollect: 23,
    managedheapcollect: 23,
    managedheadcollect: 23,
    gcheapandtypenames: 24,
    gcsampledobjectallocationlow: 25,
    perftrack: 29,
    stack: 30,
    threadtransfer: 31,
    debugger: 32,
    monitoring: 33,
    codesymbols: 34,
    eventsource: 35,
    compilation: 36,
    compilationdiagnostic: 37,
    methoddiagnostic: 38,
    typediagnostic: 39,
    jitinstrumentationdata: 40,
    profiler: 41,
    waithandle: 42,
    allocationsampling: 43,
  }),
);

/** The mask of `gc+contention`. */
export function clrKeywords(list: string): bigint {
  return list.split('+').reduce((mask, name) => {
    const bit = bits.get(name.trim().toLowerCase());
    if (bit === undefined)
      throw new DotflameError('usage', `${name} is no CLR event: join any of ${[...bits.keys()].join(', ')} with +.`);
    return mask | (1n << BigInt(bit));
  }, 0n);
}
