import { execa } from 'execa';
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { packageRoot } from '../platform/installation.ts';
import { condaPackages } from './conda.ts';

/** Lints the hosted workflows, and the one in the manual. It does not run them. */
export async function checkWorkflow(): Promise<void> {
  const tools = await condaPackages(['actionlint=1.7.12']);
  const folder = join('.github', 'workflows');
  // Named one by one, since actionlint finds them by itself only in a git checkout.
  const files = readdirSync(join(packageRoot, folder)).map((name) => join(folder, name));
  const PATH = [join(tools, 'bin'), join(tools, 'Library', 'bin'), process.env.PATH].join(delimiter);
  await execa('actionlint', files, { cwd: packageRoot, stdio: 'inherit', env: { PATH } });
  const [, input] = /```yaml\n(.*?)```/s.exec(readFileSync(join(packageRoot, 'docs', 'compare.md'), 'utf8')) ?? [];
  await execa('actionlint', ['-'], { input, stdout: 'inherit', env: { PATH } });
  console.error(`actionlint found no fault in ${files.join(', ')}.`);
}
