import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { dotflame, tempFolder } from '../../../server/testing/programs.ts';
import { report } from '../measure.ts';
import { windowSeconds } from './cells.ts';
import { mean, standardError } from './cost.ts';
import { withProgram, type Program } from './programs.ts';

/** With its threads that have ended, in hundredths of a second. */
function processorTime(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  return Number(fields[11]) + Number(fields[12]);
}

const childrenOf = (pid: number): number[] =>
  readdirSync(`/proc/${pid}/task`)
    .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').split(' '))
    .filter(Boolean)
    .map(Number);

/** Processor time for each request: the program's own, and with that of the others. */
async function costOf(program: Program, seconds: number, others: number[] = []) {
  const read = async () => ({
    steps: (await program.progress()).steps,
    own: processorTime(program.pid),
    others: others.reduce((sum, pid) => sum + processorTime(pid), 0),
  });
  const first = await read();
  await sleep(1000 * seconds);
  const last = await read();
  const [steps, own] = [last.steps - first.steps, last.own - first.own];
  return { own: own / steps, all: (own + last.others - first.others) / steps };
}

async function costWhileArmed(program: Program, seconds: number) {
  const flags = ['--when', 'memory>500GB', '--before', '1s', '-o', tempFolder()];
  const child = dotflame(['record', '-p', String(program.pid), ...flags]);
  try {
    await new Promise((resolve) => child.stderr.on('data', (text) => /keeping/.test(String(text)) && resolve(text)));
    // It stays armed for hours, so its start is left out, and the ring is full.
    await sleep(3000);
    return await costOf(program, seconds, [child.pid as number, ...childrenOf(child.pid as number)]);
  } finally {
    child.kill();
    await child;
  }
}

/** Requests for each second of processor time, which other work on the machine changes less than it does the throughput. */
export async function armedCost(runs: number): Promise<void> {
  if (process.platform !== 'linux') return report('Cost of an armed recording', 'skipped: it needs Linux', '', '');
  const seconds = windowSeconds(4);
  await withProgram({ name: 'service', runtime: '10' }, async (program) => {
    // The first recording also compiles the code that writes events.
    await costWhileArmed(program, 1);
    const ratios = { own: [] as number[], all: [] as number[] };
    for (let round = 0, before = await costOf(program, seconds); round < 4 * runs; round++) {
      const armed = await costWhileArmed(program, seconds);
      const after = await costOf(program, seconds);
      for (const whose of ['own', 'all'] as const) ratios[whose].push(mean([before.own, after.own]) / armed[whose]);
      before = after;
    }
    for (const [whose, values] of Object.entries(ratios)) {
      const share = `${(100 * mean(values)).toFixed(1)} ± ${(100 * standardError(values)).toFixed(1)}%`;
      const time = whose === 'own' ? 'its own processor time' : "that and dotflame's";
      report(
        `A saturated service while armed, by ${time}`,
        `${share} (n = ${values.length})`,
        '',
        '',
        mean(values) >= 0.97,
      );
    }
  });
}
