import { execa } from 'execa';
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import which from 'which';
import { dotnet, helperRoot, tempFolder, workloadDll } from './programs.ts';

export const containerUser = 4242;

// The root has BusyBox, the system's libraries, a runtime without its SDK, and the programs.
const enter = `set -e; root=$1 dotnet=$2 workload=$3 incidents=$4 tmp=$5; shift 5
mount -t tmpfs -o mode=755 root "$root"; cd "$root"
mkdir -p bin dev proc old tmp app incidents usr/lib lib64 dotnet/host dotnet/shared
cp "$(command -v busybox)" bin/; bin/busybox --install bin; cp "$dotnet/dotnet" dotnet/; cp "$(command -v setpriv)" dotnet/
ln -s usr/lib lib; cp -L /lib64/* lib64/ 2>/dev/null || cp -L /lib/ld-linux* usr/lib/
libraries=usr/lib/$(uname -m)-linux-gnu; mkdir "$libraries"
for pair in "/$libraries:$libraries" "$dotnet/host:dotnet/host" "$dotnet/shared:dotnet/shared" "$workload:app" "$incidents:incidents"; do
  mount -o bind,ro "\${pair%:*}" "\${pair##*:}"
done
for device in null zero urandom; do : >dev/$device; mount --bind /dev/$device dev/$device; done
mount -t proc proc proc; mount -t tmpfs -o "$tmp" tmp tmp
pivot_root . old; cd /; umount -l old; mount -o remount,ro /
exec /dotnet/setpriv --reuid ${containerUser} --regid ${containerUser} --clear-groups --no-new-privs "$@"`;

export interface ContainerOptions {
  env?: Record<string, string>;
  /** The options with which its /tmp is mounted. */
  tmp?: string;
  /** As with a sidecar. */
  sharesPids?: boolean;
  incidents?: string;
  /** NuGet leaves it to its owner. */
  createdumpMode?: number;
}

/** Without the ports of the programs themselves. */
const leftoversIn = (folder: string): string[] =>
  readdirSync(folder).flatMap((name) => (/^(dotnet|clr)-/.test(name) ? [] : join(folder, name)));

export const incidentsNet8 = join(helperRoot, 'artifacts', 'incidents-net8');

/** Runs a program in namespaces of its own, as another user, until `work` has ended. It must print a line first. */
export async function withContainer<Result>(
  command: string[],
  { env, tmp = 'mode=1777', sharesPids, incidents = incidentsNet8, createdumpMode = 0o755 }: ContainerOptions,
  work: (container: { pid: number; via: string[]; leftovers(): string[] }) => Promise<Result>,
): Promise<Result> {
  const folders = [tempFolder(), dirname(realpathSync(dotnet)), dirname(workloadDll), incidents];
  chmodSync(join(incidents, 'createdump'), createdumpMode);
  const namespaces = ['--mount', '--uts', ...(sharesPids ? [] : ['--pid']), '--fork', '--kill-child'];
  const child = execa('unshare', [...namespaces, 'sh', '-c', enter, 'sh', ...folders, tmp, ...command], {
    reject: false,
    extendEnv: false,
    env: {
      PATH: '/usr/sbin:/usr/bin:/sbin:/bin',
      HOSTNAME: 'shop-0',
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
      ...env,
    },
  });
  const childOf = (): number => parseInt(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'));
  let pid: number | undefined;
  try {
    await new Promise((resolve, reject) => {
      createInterface({ input: child.stdout }).once('line', resolve);
      void child.then(({ stderr }) => reject(new Error(`The container ended early. ${stderr}`)));
    });
    pid = childOf();
    const via = `env -i PATH=/usr/bin:/bin nsenter -t ${pid} -m -u -p -S ${containerUser} -G ${containerUser}`;
    const leftovers = (): string[] => leftoversIn(`/proc/${pid}/root/tmp`);
    return await work({ pid, via: ['--via', via], leftovers });
  } finally {
    // A change of user has cleared the signal that --kill-child set.
    if (pid) process.kill(pid, 'SIGKILL');
    child.kill('SIGKILL');
    await child;
  }
}

// The root has a static BusyBox, and no library at all.
const enterSidecar = `set -e; root=$1; shift
mount -t tmpfs -o mode=755 root "$root"; cd "$root"; mkdir bin dev proc old tmp
cp "$(command -v busybox)" bin/; bin/busybox --install bin
for device in null zero urandom; do : >dev/$device; mount --bind /dev/$device dev/$device; done
mount -t proc proc proc; pivot_root . old; cd /; /bin/umount -l old
PATH=/bin exec "$@"`;

/** The flags that reach root's shell among a container's process ids, as `kubectl debug --image=busybox` gives it. */
export function bareSidecarOf(pid: number): string[] {
  const script = join(tempFolder(), 'enter');
  writeFileSync(script, enterSidecar);
  return ['--via', `env -i PATH=/usr/sbin:/usr/bin nsenter -t ${pid} -p unshare -m sh ${script} ${tempFolder()}`];
}

async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts OpenSSH on loopback with keys of its own. With `env`, the real `ssh` knows it as web1. */
export async function startSshServer() {
  const [folder, port] = [tempFolder(), await freePort()];
  const at = (name: string): string => join(folder, name);
  for (const key of ['host', 'user']) await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)]);
  cpSync(at('user.pub'), at('allowed'));
  mkdirSync(at('tmp'));
  writeFileSync(at('known'), `[127.0.0.1]:${port} ${readFileSync(at('host.pub'), 'utf8')}`);
  const settings = (lines: Record<string, string | number>): string =>
    Object.entries(lines)
      .map((pair) => `${pair.join(' ')}\n`)
      .join('');
  writeFileSync(
    at('server'),
    settings({
      ListenAddress: `127.0.0.1:${port}`,
      HostKey: at('host'),
      AuthorizedKeysFile: at('allowed'),
      PidFile: 'none',
    }) +
      settings({
        StrictModes: 'no',
        PasswordAuthentication: 'no',
        KbdInteractiveAuthentication: 'no',
        SetEnv: `TMPDIR=${at('tmp')}`,
      }),
  );
  writeFileSync(
    at('client'),
    settings({
      HostName: '127.0.0.1',
      Port: port,
      IdentityFile: at('user'),
      UserKnownHostsFile: at('known'),
      BatchMode: 'yes',
    }),
  );
  writeFileSync(
    at('ssh'),
    `#!/bin/sh\necho $$ >${at('client.pid')}\nexec ${which.sync('ssh')} -F ${at('client')} "$@"\n`,
  );
  chmodSync(at('ssh'), 0o755);
  mkdirSync('/run/sshd', { recursive: true });
  const server = execa('/usr/sbin/sshd', ['-D', '-e', '-f', at('server')], { reject: false });
  await new Promise((resolve, reject) => {
    server.stderr.on('data', (text) => /listening/.test(String(text)) && resolve(undefined));
    void server.then(({ stderr }) => reject(new Error(`sshd ended early. ${stderr}`)));
  });
  return {
    env: { PATH: `${folder}:${process.env.PATH}` },
    leftovers: (): string[] => leftoversIn(at('tmp')),
    /** Of the latest connection. */
    signalClient: (signal: NodeJS.Signals): boolean =>
      process.kill(parseInt(readFileSync(at('client.pid'), 'utf8')), signal),
    async stop(): Promise<void> {
      server.kill();
      await server;
    },
  };
}
