import { expect, test } from 'vitest';
import { isLibrary } from './libraries.ts';

test.each([
  'Quartz',
  'Hangfire.Core',
  'Oracle.ManagedDataAccess',
  'OracleInternal.Network.ReaderStream.Read',
  'MS.Win32.UnsafeNativeMethods.GetMessageW',
  'DomainNeutralILStubClass.IL_STUB_PInvoke',
  '<StartupCode$FSharp-Core>.$Async+Parallel@1560-1.Invoke',
  'libcoreclr.so',
])('%s is a library', (owner) => {
  expect(isLibrary(owner)).toBe(true);
});

test.each([
  'Shop',
  'Oracle',
  'Oracle.Pricing',
  'QuartzJobs',
  'MySqlXData',
  'Amazon.Orders',
  '<StartupCode$Shop>.$Program.main@',
])("%s is the user's", (owner) => {
  expect(isLibrary(owner)).toBe(false);
});
