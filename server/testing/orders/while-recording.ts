import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { recorderCommand, type Recorder } from '../cases/recorders.ts';
import { tempFolder } from '../programs.ts';

export interface Recording {
  recorder: Recorder;
  flags: string[];
}

/** Each recorder prints this once the runtime has answered that the providers are on. */
const begun: Record<Recorder, RegExp> = { dotflame: /^Recording: press/m, 'dotnet-trace': /^Output File/m };

/** Records a running process into a new file, from before the work until after it. dotnet-trace needs POSIX signals. */
export async function whileRecording<Result>(
  { recorder, flags }: Recording,
  pid: number,
  file: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const [program, ...start] = await recorderCommand(recorder);
  const child = execa(program, [...start, '-p', String(pid), '-o', file, ...flags], {
    env: { DOTFLAME_CACHE_DIR: tempFolder(), NODE_EXTRA_CA_CERTS: undefined },
    all: true,
    reject: false,
  });
  let result: Result;
  try {
    await new Promise<void>((resolve, reject) => {
      let output = '';
      child.all.on('data', (text) => begun[recorder].test((output += String(text))) && resolve());
      void child.then(({ all }) => reject(new Error(`${recorder} did not begin: ${all}`)));
    });
    result = await work();
  } finally {
    if (recorder === 'dotflame') child.stdin.end('\n');
    else child.kill('SIGINT');
    await child;
  }
  const { failed, all } = await child;
  if (failed || !existsSync(file)) throw new Error(`${recorder} failed: ${all}`);
  return result;
}
