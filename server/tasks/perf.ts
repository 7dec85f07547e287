import { execa } from 'execa';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { packageRoot } from '../platform/installation.ts';
import { tryInstalling } from './debian.ts';

/** Records the Workload with the real perf. */
export async function checkPerf(): Promise<unknown> {
  if (!which.sync('perf', { nothrow: true })) await tryInstalling('perf', ['linux-perf']);
  if (!which.sync('perf', { nothrow: true }))
    throw new DotflameError('usage', 'perf was not found and could not be installed: on Debian, install linux-perf.');
  const env = { DOTFLAME_TEST_PERF: '1' };
  return execa('vitest', ['run', 'server/formats/perf'], {
    cwd: packageRoot,
    preferLocal: true,
    stdio: 'inherit',
    env,
  });
}
