import { execa } from 'execa';
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { packageRoot } from '../platform/installation.ts';
import { condaPackages } from './conda.ts';

/** Lints the hosted workflows. It does not run them. */
export async function checkWorkflow(): Promise<void> {
  const tools = await condaPackages(['actionlint=1.7.12']);
  const folder = join('.github', 'workflows');
  // Named one by one, since actionlint finds them by itself only in a git checkout.
  const files = readdirSync(join(packageRoot, folder)).map((name) => join(folder, name));
  const PATH = [join(tools, 'bin'), join(tools, 'Library', 'bin'), process.env.PATH].join(delimiter);
  await execa('actionlint', files, { cwd: packageRoot, stdio: 'inherit', env: { PATH } });
  console.error(`actionlint found no fault in ${files.join(', ')}.`);
}
