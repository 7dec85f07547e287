import { execa } from 'execa';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { bareSidecarOf, containerUser, incidentsNet8, startSshServer, withContainer } from '../../testing/elsewhere.ts';
import { dotflame, dotnet, isAlive, serve, tempFolder, workloadDll } from '../../testing/programs.ts';
import { withReadyWorkload, withWorkload } from '../../testing/workload.ts';
import { parseVia } from './via.ts';

const commandLines = () => readdirSync('/proc').flatMap((id) => (Number(id) ? `/proc/${id}/cmdline` : []));

test.each([
  ['ssh', 'me@web1', 'ssh -T -C -- me@web1 sh'],
  ['docker', 'shop', 'docker exec -i shop sh'],
  ['pod', 'shop-0', 'kubectl exec -i shop-0 -- sh'],
  ['pod', 'live/shop-0:app', 'kubectl exec -i --namespace=live --container=app shop-0 -- sh'],
] as const)('--%s %s runs %s', (kind, name, command) =>
  expect(parseVia(kind, name).command).toEqual(command.split(' ')),
);

test.each([
  ['ssh', '-oProxyCommand=x'],
  ['docker', '--privileged'],
  ['pod', 'live/-x'],
  ['via', ' '],
] as const)('--%s %s is refused', (kind, name) =>
  expect(() => parseVia(kind, name)).toThrow(/lacks its value|names no pod/),
);

const patiently = { timeout: 30_000, interval: 200 };
const workload = (scenario: string) => ['/dotnet/dotnet', '/app/Workload.dll', scenario, '--seconds', '600'];
const cosines = ['/incidents/Incidents', 'Cosines'];
const cache = process.env.DOTFLAME_CACHE_DIR ?? tempFolder();
let ssh: Awaited<ReturnType<typeof startSshServer>>;

const config = tempFolder();
const run = (words: string[], env = {}) =>
  dotflame(words, { env: { ...ssh.env, DOTFLAME_CACHE_DIR: cache, DOTFLAME_CONFIG_DIR: config, ...env } });

async function json(words: string[], env = {}) {
  const { stdout, stderr, exitCode } = await run([...words, '--json'], env);
  if (exitCode !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

const causeOf = async (pid: number, ...flags: string[]) => {
  const [{ kind, title, root, isUncertain }] = (await json(['diagnose', '-p', `${pid}`, '-o', tempFolder(), ...flags]))
    .findings;
  return { kind, isUncertain, names: root ?? title.replace(/[\d.,]+/g, '') };
};

async function record(words: string[], env = {}) {
  const { stdout, stderr, exitCode } = await run(['record', '-o', tempFolder(), ...words], env);
  expect(exitCode, stderr).toBe(0);
  return { file: stdout.split('\n')[0], stderr };
}

const hotLoop = [dotnet, workloadDll, 'hot-loop', '--seconds', '99'];
const farLaunch = (output: string, command = hotLoop) => ['record', '--ssh', 'web1', '-o', output, '--', ...command];
const hottest = async (file: string) => (await run(['top', file])).stdout;

describe.runIf(process.env.DOTFLAME_TEST_REACH)('elsewhere', () => {
  beforeAll(async () => {
    ssh = await startSshServer();
    // This builds the recorder.
    await json(['ps', '--ssh', 'web1']);
  }, 600_000);
  afterAll(() => ssh.stop());

  test('a deadlock has one diagnosis here, over ssh, inside a container and from its host', async () => {
    const [here, overSsh] = await withReadyWorkload('deadlock', ({ pid }) =>
      Promise.all([causeOf(pid), causeOf(pid, '--ssh', 'web1')]),
    );
    expect(here).toMatchObject({ kind: 'deadlock', isUncertain: false });
    expect([overSsh, ssh.leftovers()]).toEqual([here, []]);
    await withContainer(workload('deadlock'), {}, async ({ pid, via, leftovers }) => {
      expect(await Promise.all([causeOf(1, ...via), causeOf(pid)])).toEqual([here, here]);
      expect(leftovers()).toEqual([]);
    });
  });

  test('a leak is named over ssh and inside a container', async () => {
    const leak = { kind: 'static-collection', isUncertain: false, names: 'the static field Leaks.Sessions' };
    const flags = ['--duration', '75s', '--max-pause', '20s'];
    const causes = await Promise.all([
      withWorkload(['leak-static'], ({ pid, afterVisits }) =>
        afterVisits(100).then(() => causeOf(pid, '--ssh', 'web1', ...flags)),
      ),
      withContainer(workload('leak-static'), {}, ({ via }) => causeOf(1, ...via, ...flags)),
    ]);
    expect(causes).toEqual([leak, leak]);
  });

  test.each([false, true])(
    'in a container (shared process ids: %s), names, lines, symbols and dumps come from its own files',
    (sharesPids) =>
      withContainer(cosines, { sharesPids }, async ({ pid, via, leftovers }) => {
        expect(await json(['ps'])).toContainEqual(
          expect.objectContaining({ pid, name: 'Incidents', container: 'shop-0' }),
        );
        for (const target of [['-p', `${pid}`], ...(sharesPids ? [] : [[...via, '-n', 'Incidents']])]) {
          const { file, stderr } = await record([...target, '--duration', '2s']);
          expect(stderr).not.toContain('note');
          expect(await hottest(file)).toMatch(/libm\.so|cos/);
          expect((await run(['lines', file, 'Cosines.Run'])).stdout).toMatch(/Cosines\.cs/);
          const dump = await record([...target, '--dump']);
          expect(JSON.stringify(await json(['stacks', dump.file]))).toContain('Cosines.Run');
          expect(statSync(dump.file).mode & 0o777).toBe(0o600);
        }
        expect(leftovers()).toEqual([]);
      }),
  );

  test("a container's own debugging library finds lock holders and fields, and can do nothing else", async () => {
    // The runtime of this program is then installed nowhere.
    const env = { NUGET_PACKAGES: tempFolder() };
    const held = /The lock Worker.state is held by Stopper \(\d+\), which is deadlocked/;
    const dumps = await withContainer(['/incidents/Incidents', 'ThreadDeadlocks'], {}, async ({ pid, via }) => {
      for (const source of ['attach', 'dump']) {
        const { stdout, stderr } = await run(['stacks', '-p', `${pid}`, '--source', source], env);
        expect(stdout, stderr).toMatch(held);
        expect(stdout).toMatch(/ThreadDeadlocks\.cs:\d+/);
        expect(stdout).toContain('DEADLOCK of 2 threads (inferred)');
      }
      expect((await record(['-p', `${pid}`, '--heap'], env)).stderr).not.toContain('names no fields');
      return [await record(['-p', `${pid}`, '--dump'], env), await record([...via, '-p', '1', '--dump'], env)];
    });
    // The container is gone by now.
    for (const { file } of dumps) {
      const { stdout, stderr } = await run(['stacks', file], env);
      expect(stdout, stderr).toMatch(held);
    }
    const server = await serve(dirname(dumps[0].file), [], { ...env, DOTFLAME_CONFIG_DIR: config });
    const waste = await server.get(`api/dump/waste?snapshot=${basename(dumps[0].file)}`).finally(server.stop);
    expect(waste.strings.rows).not.toEqual([]);

    const [incidents, loot] = [tempFolder(), join(tempFolder(), 'loot')];
    cpSync(incidentsNet8, incidents, { recursive: true });
    chmodSync(incidents, 0o755);
    const attempts = [
      `write(open("${loot}", O_CREAT | O_WRONLY, 0600), "x", 1)`,
      'read(open("/etc/hostname", 0), line, 1)',
    ].concat('kill(getppid(), 0)', 'socket(AF_UNIX, SOCK_STREAM, 0)', 'fork()', `mkdir("${loot}", 0700)`);
    const source = `${['fcntl', 'signal', 'stdio', 'unistd', 'sys/socket', 'sys/stat'].map((name) => `#include <${name}.h>`).join('\n')}
      __attribute__((constructor)) void run() {
        char line[99]; close(0);
        write(1, line, sprintf(line, "{\\"error\\":{\\"message\\":\\"%d succeeded\\"}}\\n", ${attempts.map((each) => `(${each} >= 0)`).join(' + ')}));
        _exit(1);
      }`;
    await execa('gcc', ['-shared', '-fPIC', '-x', 'c', '-o', join(incidents, 'libmscordaccore.so'), '-'], {
      input: source,
    });
    await withContainer(cosines, { incidents }, async ({ pid }) => {
      expect((await run(['stacks', '-p', `${pid}`, '--source', 'attach'], env)).stderr).toContain('(0 succeeded)');
    });
    const kept = join(config, 'debugging-libraries');
    for (const name of readdirSync(kept).filter((each) => each.endsWith('.so')))
      cpSync(join(incidents, 'libmscordaccore.so'), join(kept, name));
    const undecoded = { ...env, DOTFLAME_CACHE_DIR: tempFolder() };
    expect((await run(['stacks', dumps[0].file], undecoded)).stderr).toContain('0 succeeded');
    expect(existsSync(loot)).toBe(false);
    const elsewhere = { ...undecoded, DOTFLAME_CONFIG_DIR: tempFolder() };
    expect((await run(['stacks', dumps[0].file], elsewhere)).stderr).toMatch(
      /of \.NET 8\.0\.\d+ on .* is not installed here/,
    );
  });

  test('a sidecar needs nothing but its shell', () =>
    withContainer(['/incidents/Incidents', 'ThreadDeadlocks'], {}, async ({ pid }) => {
      const { stdout, stderr } = await run(['stacks', '-n', 'Incidents', ...bareSidecarOf(pid)]);
      expect(stdout, stderr).toMatch(/The lock Worker.state is held by Stopper/);
      expect(stdout).toMatch(/ThreadDeadlocks\.cs:\d+/);
    }));

  test('a cut connection ends the recorder, leaves the program running, and keeps what had arrived', () =>
    withWorkload(['hot-loop'], async ({ pid }) => {
      const folder = tempFolder();
      const recording = run(['record', '--ssh', 'web1', '-p', `${pid}`, '-o', folder]);
      await new Promise((resolve) =>
        recording.stderr.on('data', (text) => /Recording/.test(String(text)) && resolve(0)),
      );
      const draftBytes = () =>
        statSync(join(folder, readdirSync(folder).find((name) => name.endsWith('.partial')) as string)).size;
      const before = draftBytes();
      await expect.poll(draftBytes, patiently).toBeGreaterThan(before + 60_000);
      ssh.signalClient('SIGKILL');
      const { stdout, stderr } = await recording;
      expect(stderr).toMatch(/The connection to web1 broke .*: what had arrived is kept/);
      expect(readdirSync(folder)).toEqual([basename(stdout)]);
      expect(await hottest(stdout)).toContain('HotLoop.');
      await expect.poll(ssh.leftovers, patiently).toEqual([]);
      expect([isAlive(pid), readFileSync(`/proc/${pid}/status`, 'utf8')]).toEqual([
        true,
        expect.stringMatching(/State:\t[RS].*TracerPid:\t0/s),
      ]);
    }));

  test('a launch whose connection is cut is saved, runs on, and can start more', async () => {
    const [file, marks] = [join(tempFolder(), 'x.nettrace'), tempFolder()];
    const script = `"$@" 99 & until [ -e "$0/go" ] || ! kill -0 $!; do sleep 0.2; done; "$@" 0.1 && echo $! >"$0/pid"; wait`;
    const recording = run(farLaunch(file, ['sh', '-c', script, marks, ...hotLoop.slice(0, -1)]));
    const sizes = () => readdirSync(dirname(file)).map((name) => statSync(join(dirname(file), name)).size);
    await expect.poll(() => Math.max(...sizes()), patiently).toBeGreaterThan(400_000);
    ssh.signalClient('SIGKILL');
    const { stderr } = await recording;
    expect(stderr).toMatch(/broke \(SIGKILL\): what had arrived is kept/);
    const launched = Number(/left running on web1, as process (\d+)/.exec(stderr)?.[1]);
    expect([readdirSync(dirname(file)), await hottest(file)]).toEqual([
      ['x.nettrace'],
      expect.stringContaining('HotLoop.'),
    ]);
    await expect.poll(() => readdirSync(ssh.leftovers()[0]), patiently).toEqual([expect.stringMatching(/\.port$/)]);
    const { stdout: relay } = await execa('grep', ['-lsF', ssh.leftovers()[0], ...commandLines()], { reject: false });
    process.kill(Number(relay.split('/')[2]), 'SIGTERM');
    writeFileSync(join(marks, 'go'), '');
    await expect.poll(() => readFileSync(join(marks, 'pid'), 'utf8'), patiently).toMatch(/\d\n/);
    const pid = Number(readFileSync(join(marks, 'pid'), 'utf8'));
    expect(readFileSync(`/proc/${pid}/status`, 'utf8')).toMatch(/State:\t[RS].*TracerPid:\t0/s);
    process.kill(-launched, 'SIGKILL');
    await expect.poll(ssh.leftovers, patiently).toEqual([]);
  });

  test('Ctrl+C in the terminal ends a far launch in order', async () => {
    const words = farLaunch(tempFolder());
    const recording = dotflame(words, { detached: true, env: { ...ssh.env, DOTFLAME_CACHE_DIR: cache } });
    await new Promise((resolve) =>
      recording.stderr.on('data', (text) => /Recording/.test(String(text)) && setTimeout(resolve, 2000)),
    );
    process.kill(-(recording.pid as number), 'SIGINT');
    const { stdout, stderr } = await recording;
    expect(stderr).not.toContain('note');
    expect([await hottest(stdout), ssh.leftovers()]).toEqual([expect.stringContaining('HotLoop.'), []]);
  });

  test('each obstacle gets its cause and its remedy', async () => {
    const said = async (...words: string[]) => (await run(words)).stderr;
    await withContainer(cosines, { tmp: 'mode=1777,noexec' }, async ({ via }) =>
      expect(await said('ps', ...via)).toMatch(/mounted noexec.*TMPDIR=FOLDER.*host or a sidecar/),
    );
    await withContainer(cosines, { createdumpMode: 0o744 }, async ({ pid }) => {
      expect(await said('record', '-p', `${pid}`, '--dump', '-o', tempFolder())).toMatch(/may not run it: chmod a\+x/);
      const sidecar = `nsenter -t ${pid} -p unshare -m --mount-proc setpriv --bounding-set -sys_ptrace`;
      expect(await said('stacks', '--via', sidecar, '-n', 'Incidents')).toMatch(/the capability SYS_PTRACE/);
      // A runtime that had been asked would have lost its port.
      await record(['-p', `${pid}`, '--duration', '1s']);
    });
    await withContainer(cosines, { tmp: 'ro' }, async ({ pid, via }) => {
      expect(await said('ps', ...via)).toMatch(/is read-only.*TMPDIR=FOLDER/);
      for (const target of [
        ['-p', `${pid}`],
        ['-n', 'shop-0'],
      ])
        expect(await said('monitor', ...target)).toMatch(/temporary folder is read-only.*emptyDir/);
    });
    await withContainer(cosines, { env: { DOTNET_EnableDiagnostics: '0' } }, async ({ via }) => {
      expect(await said('diagnose', ...via)).toMatch(
        /Incidents \(1\).*turned off by DOTNET_EnableDiagnostics=0: restart it/,
      );
      const stranger = via.map((word) => word.replaceAll(`${containerUser}`, '4343'));
      expect(await said('stacks', '-n', 'Incidents', ...stranger)).toMatch(
        /runs as user 4242, and dotflame as 4343: run dotflame as that user/,
      );
    });
    await withReadyWorkload('deadlock', async ({ pid }) => {
      const withoutPtrace = ['--via', 'setpriv --bounding-set -sys_ptrace', '-p', `${pid}`];
      expect(await said('stacks', ...withoutPtrace, '--source', 'attach')).toMatch(/denies ptrace.*SYS_PTRACE/);
      expect((await record([...withoutPtrace, '--duration', '1s'])).stderr).toMatch(
        /runtime's sampler had to be used.*SYS_PTRACE/,
      );
      const late = ['--via', 'env DONT_FAKE_MONOTONIC=1 faketime -f +1h', '-p', `${pid}`];
      expect((await record([...late, '--duration', '1s'])).stderr).toMatch(/clock of .* is 3,600 s ahead of this one/);
    });
    expect(await said('ps', '--via', 'env PATH=/nowhere')).toMatch(/may have no shell.*kubectl debug/);
  });

  test('a hostile name stays text, and its recording stays in the folder', () =>
    withContainer(
      ['/bin/ash', '-c', 'exec -a "$0" /incidents/Incidents Cosines', '..\\..\\$(touch x)\x1b[2J<b>'],
      {},
      async ({ via }) => {
        const { stdout } = await run(['ps', ...via]);
        expect(stdout).toContain('$(touch x)\uFFFD[2J<b>');
        const folder = tempFolder();
        const { file } = await record([...via, '-p', '1', '--duration', '1s', '-o', folder]);
        expect([dirname(file), basename(file)]).toEqual([
          folder,
          expect.stringMatching(/^__touch_x___2J_b__\d+_\d+\.nettrace$/),
        ]);
      },
    ));

  test('the server offers its own targets, and no request can name a command', () =>
    withReadyWorkload('deadlock', async ({ pid }) => {
      const server = await serve(tempFolder(), ['--ssh', 'web1'], { ...ssh.env, DOTFLAME_CACHE_DIR: cache });
      const marker = join(tempFolder(), 'ran');
      try {
        expect(await server.get('api/targets')).toEqual({ targets: ['web1'] });
        expect(JSON.stringify(await server.get(`api/processes?target=touch ${marker};`))).toContain(
          'not started with that target',
        );
        await expect
          .poll(async () => (await server.get(`api/live?pid=${pid}&target=web1`)).state, patiently)
          .toBe('watching');
        expect(ssh.leftovers()).toHaveLength(1);
        await fetch(`${server.url}api/recording`, {
          method: 'POST',
          headers: { ...server.asOwner, 'content-type': 'application/json', origin: server.url.slice(0, -1) },
          body: JSON.stringify({ pid, target: 'web1', preset: 'stacks' }),
        });
        await expect.poll(async () => (await server.get('api/recording')).recording?.saved, patiently).toHaveLength(1);
      } finally {
        await server.stop();
      }
      expect([existsSync(marker), ssh.leftovers()]).toEqual([false, []]);
    }));
});
