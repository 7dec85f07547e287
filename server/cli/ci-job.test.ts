import { execa } from 'execa';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { installed, packageRoot } from '../platform/installation.ts';
import { dotflameJson, dotnet, isWindows, tempFolder } from '../testing/programs.ts';
import { writeProject } from '../testing/projects.ts';

const source = (pauseMs: number) => `
  for (int step = 0; step < 20; step++) { Orders.Fetch(); Orders.Confirm(); }
  static class Orders {
    public static void Fetch() => Thread.Sleep(40);
    public static void Confirm() => Thread.Sleep(${pauseMs});
  }`;

test.skipIf(isWindows)(
  "the manual's job fails a build that waits longer, and its recordings know their commits",
  { timeout: 240_000 },
  async () => {
    const manual = readFileSync(join(packageRoot, 'docs', 'compare.md'), 'utf8');
    const [, script] = /run: \|\n(.*?)```/s.exec(manual) ?? [];
    const project = writeProject('Shop.Load', source(0), '<PropertyGroup><Version>1.4.0</Version></PropertyGroup>');
    const [repository, tools] = [join(dirname(project), 'shop'), tempFolder()];
    const git = (...words: string[]) =>
      execa('git', ['-c', 'user.name=Shop', '-c', 'user.email=shop@example.com', ...words], { cwd: repository });
    await execa('sh', ['-c', 'mkdir shop && mv Shop.Load shop'], { cwd: dirname(project) });
    for (const words of [
      ['init'],
      ['add', '.'],
      ['commit', '-m', 'Base'],
      ['update-ref', 'refs/remotes/origin/main', 'HEAD'],
    ])
      await git(...words);
    writeFileSync(join(repository, 'Shop.Load', 'Program.cs'), source(40));
    await git('commit', '-am', 'Change');

    writeFileSync(join(tools, 'dotflame'), `#!/bin/sh\nexec '${process.execPath}' '${installed.command}' "$@"`, {
      mode: 0o755,
    });
    const summary = join(tools, 'summary.md');
    const env = {
      PATH: [tools, dirname(dotnet), process.env.PATH].join(delimiter),
      ...{ GITHUB_BASE_REF: 'main', GITHUB_STEP_SUMMARY: summary, DOTFLAME_CACHE_DIR: tempFolder() },
      ...{ MSBUILDDISABLENODEREUSE: '1', UseSharedCompilation: 'false' },
    };
    const { exitCode, all } = await execa('bash', ['-e', '-c', script], {
      cwd: repository,
      env,
      reject: false,
      all: true,
    });
    expect(exitCode, all).toBe(1);
    expect(readFileSync(summary, 'utf8')).toMatch(/^\*\*Slower by .* sleeping in Orders\.Confirm .*\*\*Failed/s);

    const { recording } = await dotflameJson('report', join(repository, 'new-1.nettrace'), '--json');
    expect(recording).toContain(`Shop.Load.dll 1.4.0 ${(await git('rev-parse', '--short=7', 'HEAD')).stdout}`);
  },
);
