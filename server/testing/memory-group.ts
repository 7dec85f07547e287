import { execa } from 'execa';
import { mkdtempSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { TestContext } from 'vitest';
import { dotnet, workloadDll, wrappedDotnet } from './programs.ts';

export interface LimitedWorkload {
  pid: number;
  /** Sets the group's limit this far above what it uses. */
  leaveRoom(megabytes: number): void;
  /** How many processes the kernel has ended in the group. */
  kills(): number;
  /** With it, dotflame's helper runs in the group too, as it does in a container. */
  inside: { env: { DOTFLAME_DOTNET: string } };
}

/** Only version 1 lets a group that has processes have children with limits. */
function makeGroup(): string | undefined {
  try {
    const own = /^\d+:memory:(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1];
    return own && mkdtempSync(join('/sys/fs/cgroup/memory', own, 'dotflame-test-'));
  } catch {
    return undefined;
  }
}

/** Runs a scenario, up to its first line, in a new memory control group beneath ours. */
export async function withLimitedWorkload(
  { skip }: TestContext,
  scenario: string[],
  work: (workload: LimitedWorkload) => Promise<void>,
): Promise<void> {
  const group = makeGroup();
  if (!group) return skip('It needs the right to make a memory control group of version 1.');
  const read = (name: string): string => readFileSync(join(group, name), 'utf8');
  const enter = `echo $$ > "${group}/cgroup.procs"`;
  const child = execa(
    'sh',
    ['-c', `${enter} && exec "$@"`, 'sh', dotnet, workloadDll, ...scenario, '--seconds', '600'],
    {
      reject: false,
    },
  );
  try {
    await createInterface({ input: child.stdout })[Symbol.asyncIterator]().next();
    await work({
      pid: child.pid as number,
      leaveRoom: (megabytes) =>
        writeFileSync(
          join(group, 'memory.limit_in_bytes'),
          String(Number(read('memory.usage_in_bytes')) + megabytes * 2 ** 20),
        ),
      kills: () => Number(/oom_kill (\d+)/.exec(read('memory.oom_control'))?.[1]),
      inside: { env: { DOTFLAME_DOTNET: wrappedDotnet(enter) } },
    });
  } finally {
    child.kill('SIGKILL');
    await child;
    rmdirSync(group);
  }
}
