import type { Command } from 'commander';
import { execa } from 'execa';
import { DotflameError, toDotflameError } from '../contract/errors.ts';
import { formatBytes, plural } from '../contract/format.ts';
import type { Query } from '../contract/query.ts';
import { installed } from '../platform/installation.ts';
import { maxAgeHours, maxLabelBytes, maxLabels, pushToPyroscope, type Upload } from '../platform/pyroscope.ts';
import type { Ask } from './ask.ts';
import { repeated } from './option-values.ts';
import { printable } from './terminal.ts';

export interface PushOptions {
  push?: string;
  service?: string;
  label?: string[];
}

export type Destination = Pick<Upload, 'url' | 'labels'> & { service?: string };

export function addPushOptions(command: Command): void {
  command
    .optionsGroup('Sending to Pyroscope (credentials come from PYROSCOPE_* variables):')
    .option('--push <url>', 'send a pprof profile to this server')
    .option('--service <name>', "the service's name there (default: the program's)")
    .option('--label <name=value>', 'a label for it (repeatable)', repeated);
}

function refuse(message: string): never {
  throw new DotflameError('usage', message);
}

function parseLabel(text: string): [string, string] {
  const [, name, value] = /^([a-zA-Z_][\w.]*)=([^{},=\p{Cc}]+)$/u.exec(text) ?? [];
  if (name && (name.length > maxLabelBytes.name || Buffer.byteLength(value) > maxLabelBytes.value))
    refuse(
      `Pyroscope takes ${maxLabelBytes.name} bytes of a label's name and ${maxLabelBytes.value} of its value: shorten --label.`,
    );
  return name && !name.startsWith('__')
    ? [name, value]
    : refuse(
        `"${text}" is no label: write name=value, with letters, digits, _ and . in the name, and none of {},= in the value.`,
      );
}

export function destinationOf({ push, service, label = [] }: PushOptions): Destination | undefined {
  if (push === undefined)
    return service === undefined && !label.length
      ? undefined
      : refuse('--service and --label apply only with --push: add that.');
  const url = URL.canParse(push) ? new URL(push) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) refuse('--push needs an address such as http://localhost:4040.');
  if (url.username || url.password || url.search)
    refuse(
      '--push takes an address without credentials or a query: set PYROSCOPE_BASIC_AUTH_USER and PYROSCOPE_BASIC_AUTH_PASSWORD.',
    );
  if (service !== undefined && !/^[\w./-]+$/.test(service))
    refuse('--service may hold only letters, digits and _ . - /: choose another name.');
  if (service && service.length > maxLabelBytes.value)
    refuse(`Pyroscope takes ${maxLabelBytes.value} bytes of a service's name: shorten --service.`);
  if (label.length > maxLabels) refuse(`Pyroscope takes ${maxLabels} labels beside its own: leave some out.`);
  return { url, service, labels: Object.fromEntries(label.map(parseLabel)) };
}

/** A profile is dated at its start. One that began too long ago for the server is dated at its end. */
function dateOf(startMs: number, endMs: number): number {
  const oldestMs = Date.now() - maxAgeHours() * 3_600_000;
  const age = plural(maxAgeHours(), 'hour');
  if (endMs < oldestMs) {
    refuse(
      `The snapshot ended at ${new Date(endMs).toISOString()}, and Pyroscope refuses what is older than ${age}: record again, or raise the server's reject_older_than and set DOTFLAME_PUSH_MAX_AGE_HOURS to match.`,
    );
  }
  // The margin is time to send it in.
  if (startMs > oldestMs + 5 * 60_000) return startMs;
  console.error(`note: Pyroscope refuses what is older than ${age}, so the profile is dated at its end.`);
  return endMs;
}

/** `isDefault` says that the user chose no metric or state. Processor time is then sent where it was measured, as Pyroscope's own agents do. */
export async function pushProfile(ask: Ask, asked: Query, destination: Destination, isDefault: boolean): Promise<void> {
  const { description, metrics } = ask('summary', asked, {});
  const cpu = isDefault && metrics.at(0)?.hasStates ? metrics.find(({ pprofType }) => pprofType === 'cpu') : undefined;
  const query = cpu ? { ...asked, metric: cpu.id } : asked;
  if (description.mergedCount) refuse('Merged snapshots have no one time: push them one by one.');
  if (!metrics.length) refuse(`${query.snapshot} has no stacks to push: record with the default profile.`);
  const service = destination.service ?? description.program?.replace(/\.(dll|exe)$/i, '').replace(/[^\w.-]/g, '_');
  if (!service) refuse(`${query.snapshot} does not name its program: add --service NAME.`);

  const { durationMs = 0, startedAt = '' } = description;
  const recordedAtMs = Date.parse(startedAt) || Date.now() - durationMs;
  if (!startedAt)
    console.error('note: The snapshot does not say when it was recorded, so it is sent as having ended now.');
  const [fromMs, untilMs] = query.range ?? [0, durationMs];
  const times = { startMs: recordedAtMs + fromMs, endMs: recordedAtMs + Math.min(untilMs, durationMs) };
  const parts = ask('export/push', query, { timeMs: dateOf(times.startMs, times.endMs) });
  const sentBytes = await pushToPyroscope({ ...destination, service, ...times, parts }).catch((error: unknown) => {
    const { code, message } = toDotflameError(error);
    throw new DotflameError(
      code,
      `${message} The snapshot is kept: send it within ${plural(maxAgeHours(), 'hour')} with dotflame export --push.`,
    );
  });
  console.error(`Pushed ${formatBytes(sentBytes)} to ${destination.url.host} as ${printable(service)}.`);
}

/** Pushes a new recording from a process of its own, so that a recorder that runs for weeks never loads a profile. */
export async function pushApart(file: string, { push, service, label = [] }: PushOptions): Promise<void> {
  if (push === undefined) return;
  const flags = [
    `--push=${push}`,
    ...(service ? [`--service=${service}`] : []),
    ...label.map((each) => `--label=${each}`),
  ];
  const { failed, stderr } = await execa(process.execPath, [installed.command, 'export', ...flags, '--', file], {
    reject: false,
    windowsHide: true,
  });
  if (!failed) return console.error(stderr);
  throw new DotflameError(
    'push-failed',
    /^dotflame: (.*)/m.exec(stderr)?.[1] ?? 'The push was interrupted: the snapshot is kept.',
  );
}
