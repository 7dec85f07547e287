import { execa } from 'execa';
import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { DotflameError } from '../../contract/errors.ts';
import { lightFootprint } from '../../platform/dotnet.ts';
import { Link, type Transport } from './link.ts';
import { useOwnLibraries, withOwnLibraries } from './own-libraries.ts';
import { portableName, portableRecorder } from './portable.ts';
import type { Via } from './via.ts';

/** Time to type a password. */
const answerLimitMs = 120_000;
const longestLine = 8 << 20;
const architectures: Partial<Record<string, string>> = { x86_64: 'x64', aarch64: 'arm64' };

/** Debian can have musl beside its own library, and Alpine a stand-in for glibc. */
const askSystem = `c=gnu; for f in /lib/ld-musl-*; do [ -e "$f" ] && [ ! -e /etc/debian_version ] && c=musl; done; echo; echo "dotflame-system $c $(uname -sm)"`;

/** A container's settings are meant for its own program. */
const settings = Object.entries({
  ...lightFootprint,
  DOTNET_EnableDiagnostics: 0,
  DOTNET_EnableEventPipe: 0,
  DOTNET_gcServer: 0,
  // The relay reads a recording while the recorder opens it again.
  DOTNET_SYSTEM_IO_DISABLEFILELOCKING: 1,
});
const unwanted = 'DOTNET_GCHeapHardLimit DOTNET_GCHeapHardLimitPercent DOTNET_DbgEnableMiniDump';

// Each step is one compound command and ends with an answer, so that the shell has read all of it before other bytes follow.

const makeFolder = (): string => `{
trap '' INT; why=read-only
for parent in "$TMPDIR" /tmp /var/tmp "$HOME" /dev/shm "$PWD"; do
  d=$parent/.dotflame-${randomBytes(6).toString('hex')}; r=$d/${portableName}
  if [ -n "$parent" ] && mkdir -m 700 "$d" 2>/dev/null; then
    echo : >"$r" && chmod 700 "$r" && "$r" 2>/dev/null && why= && break
    why=noexec; rm -rf "$d"
  fi
done
[ -z "$why" ] || { echo "dotflame-folder $why"; exit; }
trap 'rm -rf "$d"' EXIT; trap exit HUP TERM PIPE
unset ${unwanted}
echo "dotflame-folder $$ $d"
}`;

const receive = (name: string, bytes: number): string =>
  `{ echo dotflame-ready; head -c ${bytes} >"$d/${name}" && chmod 700 "$d/${name}" || exit; echo dotflame-arrived; }`;

const recorderCommand = `${settings.map(([name, value]) => `${name}=${value}`).join(' ')} TMPDIR="$d" "$r"`;

/** Without a command, a recorder that runs gives its usage. */
const tryRecorder = `{ ${recorderCommand} </dev/null >/dev/null 2>&1; echo "dotflame-tried $?"; }`;
const usageExitCode = '2';

const withoutFolder: Partial<Record<string, string>> = {
  'read-only': 'every folder that it tried is read-only',
  noexec: 'every folder that it may write to is mounted noexec',
};

function start({ command }: Via): Transport {
  const [file, ...words] = typeof command === 'string' ? [command] : command;
  const isLine = typeof command === 'string';
  const options = { reject: false, buffer: false, windowsHide: true, cleanup: false } as const;
  // Ctrl+C must not cut the connection before the recording is whole. ssh and sudo need the terminal, to ask for a password.
  const keepsTerminal = /\b(ssh|sudo)\b/.test(file);
  const child =
    keepsTerminal && process.platform !== 'win32'
      ? execa('/bin/sh', ['-c', `trap '' INT; ${isLine ? file : 'exec "$@"'}`, 'sh', file, ...words], options)
      : execa(file, words, { ...options, shell: isLine, detached: !keepsTerminal });
  const transport: Transport = {
    input: child.stdin.on('error', () => {}),
    kill: () => void child.kill(),
    onLine: () => {},
    ended: child.then(
      ({ code, exitCode, signal }) =>
        complaint
          .trim()
          .split(/[\r\n]+/)
          .slice(-2)
          .join(' ') || (code ? `${file}: ${code}` : (signal ?? `exit code ${exitCode}`)),
    ),
  };
  let [complaint, rest] = ['', ''];
  child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-600)));
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    const lines = (rest + text).split('\n');
    rest = lines.pop() as string;
    if (rest.length > longestLine) child.stdout.destroy();
    for (const line of lines) transport.onLine(line);
  });
  return transport;
}

function remedyFor(complaint: string): string {
  if (/executable file not found|\bsh\b.*(no such file|not found)/i.test(complaint) && !/^\S*sh: /.test(complaint))
    return 'it may have no shell, so reach it from its host or with kubectl debug';
  if (/libstdc\+\+|libgcc|GLIBC|dotflame-recorder: not found/.test(complaint))
    return 'it lacks a library that .NET needs, so install libstdc++ there or choose an image such as debian';
  if (/connect|resolve|denied|no such container|not ?found/i.test(complaint))
    return 'check its name, that it is up, and your credentials';
  if (/^SIG[A-Z]+$/.test(complaint)) return 'its command was ended, so try again';
  if (/No space left/.test(complaint)) return 'set TMPDIR there to a folder with 100 MB of room';
  return 'check that the command gives a shell there, with its input and without a terminal';
}

/** Sends the recorder through a shell on another machine, and starts its relay. */
export async function connect(via: Via, onStatus: (status: string) => void): Promise<Link> {
  const transport = start(via);
  const failure = (cause: string): DotflameError =>
    new DotflameError('unreadable', `${via.name} cannot be reached${cause}.`);
  const lost = transport.ended.then((complaint) => Promise.reject(failure(` (${complaint}): ${remedyFor(complaint)}`)));
  lost.catch(() => {});
  /** A login may print anything first. */
  function exchange(sent: string | Buffer, answer: string, limitMs = answerLimitMs): Promise<string> {
    transport.input.write(sent);
    return Promise.race([
      new Promise<string>((resolve) => {
        transport.onLine = (line) => line.startsWith(`dotflame-${answer}`) && resolve(line.replace(/^\S+ ?/, ''));
      }),
      lost,
      sleep(limitMs, '', { ref: false }).then(() =>
        Promise.reject(failure(`, since it does not answer: ${remedyFor('')}`)),
      ),
    ]);
  }
  async function send(name: string, bytes: Buffer): Promise<void> {
    await exchange(`${receive(name, bytes.length)}\n`, 'ready');
    await exchange(bytes, 'arrived', 15 * answerLimitMs);
  }
  try {
    const told = await exchange(`${askSystem}\n`, 'system');
    if (told.endsWith('\r')) throw failure(' through a terminal, which alters bytes: leave out -t');
    const [libc, system, machine = ''] = told.split(' ');
    if (system !== 'Linux' || !Object.hasOwn(architectures, machine))
      throw failure(
        `, since it is ${system || 'of an unknown kind'} ${machine}: only Linux on x64 or arm64 can be, so run dotflame there`,
      );
    const architecture = architectures[machine];
    const recorder = await portableRecorder(`linux${libc === 'musl' ? '-musl' : ''}-${architecture}`, onStatus);
    const place = await exchange(`${makeFolder()}\n`, 'folder');
    if (withoutFolder[place])
      throw failure(
        `, since the recorder cannot run there: ${withoutFolder[place]}. Name another with "env TMPDIR=FOLDER" at the end of --via, or reach it from its host or a sidecar`,
      );
    const [, shell, folder] = /^(\d*) ?(.*)$/s.exec(place) as string[];
    await send(portableName, await readFile(recorder));
    const lacksLibraries = (await exchange(`${tryRecorder}\n`, 'tried')) !== usageExitCode;
    const carried = lacksLibraries && architecture === process.arch ? await withOwnLibraries(onStatus) : [];
    for (const [name, bytes] of carried) await send(name, bytes);
    const command = carried.length ? useOwnLibraries(recorderCommand) : recorderCommand;
    await exchange(`{ echo dotflame-starting; ${command} relay "$d"; exit; }\n`, 'starting');
    const link = new Link(via.name, transport, folder, Number(shell));
    await Promise.race([lost, link.compareClocks().catch(() => lost)]);
    return link;
  } catch (error) {
    transport.input.end();
    await Promise.race([transport.ended, sleep(2000, '', { ref: false })]);
    transport.kill();
    throw error;
  }
}
