// Records the regression cases again: `npx tsx server/testing/recordings/remake-cases.ts [NAME...]`, after `npm run build`.
// Use an idle Linux machine. orders-report needs PostgreSQL's programs, and warm-waits-net8 fetches .NET 8 from NuGet.
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { formatBytes, formatMs } from '../../contract/format.ts';
import { runSdk } from '../../tasks/build.ts';
import { listCases, publishCases, type Build, type CaseProgram, type PrintedTruth } from '../cases/catalog.ts';
import { withPostgres } from '../cases/postgres.ts';
import { attach, launch, recorders, type Recorder } from '../cases/recorders.ts';
import { whileWarm } from '../cases/steady-run.ts';
import { tempFolder } from '../programs.ts';
import { chosenNames, inNeutralFolder, keepJson, keepRecording } from './remake-support.ts';

interface Recipe {
  program: string;
  programArguments?: string[];
  build?: keyof typeof builds;
  flags?: Record<Recorder, string[]>;
  /** For a steady program, which is attached to. The others are recorded from launch to end. */
  seconds?: number;
}

const builds = {
  net10: { project: 'Cases', runtime: 10 },
  net8: { project: 'Cases', runtime: 8 },
  postgres: { project: 'Cases.Postgres', runtime: 10 },
} satisfies Record<string, Build>;

const gcCollect = ['--profile', 'gc-collect'];

/** A scenario that is not named here is recorded once, with each recorder's defaults. */
const specialRecipes: Record<string, Recipe> = {
  'warm-waits-net8': { program: 'warm-waits', build: 'net8' },
  'mix-allocations': {
    program: 'mix',
    flags: { dotflame: ['--allocations'], 'dotnet-trace': ['--profile', 'gc-verbose'] },
  },
  'mix-gc-collect': { program: 'mix', flags: { dotflame: gcCollect, 'dotnet-trace': gcCollect } },
  'scan-indexing': { program: 'scan-indexing' },
  'customer-sync-net8': { program: 'customer-sync', build: 'net8' },
  'dyn-rerun': { program: 'dyn' },
  'sleeper-long': { program: 'sleeper', programArguments: ['5500'] },
  'orders-report': { program: 'orders-report', build: 'postgres' },
  // Growth shows only across several collections.
  'orders-product': { program: 'orders-product', seconds: 5 },
};

const destination = join(import.meta.dirname, 'cases');

async function record(
  command: string[],
  program: CaseProgram,
  { programArguments = [], flags, seconds = 2, build }: Recipe,
  recorder: Recorder,
  file: string,
): Promise<PrintedTruth> {
  if (!program.isSteady)
    return launch(recorder, [...command, program.name, ...programArguments], file, flags?.[recorder]);
  // Each recorder gets its own process, whose truth then covers little more than the recording.
  const run = (env = {}): Promise<PrintedTruth> =>
    whileWarm(command, program, (pid) => attach(recorder, pid, seconds, file, flags?.[recorder]), env);
  return build === 'postgres' ? withPostgres((connection) => run({ CASES_POSTGRES: connection })) : run();
}

await runSdk('tool', 'restore');
await inNeutralFolder(async (folder) => {
  const commands: Record<string, string[]> = {};
  const commandOf = async (build: keyof typeof builds = 'net10'): Promise<string[]> =>
    (commands[build] ??= await publishCases(builds[build], join(folder, build)));

  const scenarios = (await listCases(await commandOf())).filter(({ set }) => set === 'regression');
  const recipes: Record<string, Recipe> = {
    ...Object.fromEntries(scenarios.map(({ name }) => [name, { program: name }])),
    ...specialRecipes,
  };
  for (const name of chosenNames(Object.keys(recipes))) {
    const recipe = recipes[name];
    const command = await commandOf(recipe.build);
    const program = (await listCases(command)).find((each) => each.name === recipe.program);
    if (!program) throw new Error(`There is no program named ${recipe.program}.`);
    for (const recorder of recorders) {
      const file = join(tempFolder(), 'x.nettrace');
      const truth = await record(command, program, recipe, recorder, file);
      const stem = join(destination, `${name}.${recorder}`);
      mkdirSync(destination, { recursive: true });
      keepRecording(file, `${stem}.nettrace.gz`);
      await keepJson(truth, `${stem}.json`);
      const size = formatBytes(statSync(`${stem}.nettrace.gz`).size);
      const caveat = truth.check?.isJitQuiet === false ? ', with the JIT still at work' : '';
      console.log(`${name}.${recorder}: ${size}, ${formatMs(truth.clocks.elapsedMs)}${caveat}`);
    }
  }
});
