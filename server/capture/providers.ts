import { randomUUID } from 'node:crypto';
import { DotflameError } from '../contract/errors.ts';
import { clrKeywords } from './clr-keywords.ts';
import { counterProviders, manyHistograms, parseCounterList, usualSettings } from './counter-list.ts';
import { informational, parseLevel, parseProviders, verbose, type Provider } from './provider-syntax.ts';
import { diagnosticSource, requestProviders } from './request-providers.ts';

export const samplerNames = ['auto', 'perf', 'ptrace', 'suspend', 'runtime'] as const;
export type SamplerName = (typeof samplerNames)[number];

export interface ProviderChoice {
  sampler?: SamplerName;
  profiles?: string[];
  providers?: string[];
  clrevents?: string;
  clreventlevel?: string;
  allocations?: boolean;
  requests?: boolean;
  activitySources?: string[];
  /** As dotnet-counters lists them. */
  counters?: string;
}

const runtime = (keywords: bigint, level = informational): Provider => ({
  name: 'Microsoft-Windows-DotNETRuntime',
  keywords,
  level,
});
const allocationTick = 10;
const sampler: Provider = { name: 'Microsoft-DotNETCore-SampleProfiler', keywords: 0n, level: informational };

/** The recorder adds the samples, and follows the JIT in a session of its own, which has to be verbose. */
const defaults: Provider[] = [
  runtime(clrKeywords('gc+loader+contention+exception+threading')),
  { name: 'System.Runtime', keywords: 0n, level: 1, arguments: { EventCounterIntervalSec: '1' } },
];

const connectionFields = ['ServerVersion', 'ConnectionString', 'Database', 'DataSource', 'PacketSize'];
const commandFields = [
  'Command;ConnectionId',
  ...['CommandText', 'CommandTimeout', 'CommandType'].map((field) => `Command.${field}`),
  ...connectionFields.map((field) => `Command.Connection.${field}`),
].join(';');
const sqlClient = 'SqlClientDiagnosticListener/System.Data.SqlClient.WriteCommand';
const entityFramework = 'Microsoft.EntityFrameworkCore/Microsoft.EntityFrameworkCore.Database.Command.Command';
const databaseEvents = [
  `${sqlClient}Before@Activity1Start:-${commandFields};Operation`,
  `${sqlClient}After@Activity1Stop:`,
  `${entityFramework}Executing@Activity2Start:-${commandFields};IsAsync;Command.Connection.ClientConnectionId`,
  `${entityFramework}Executed@Activity2Stop:`,
].join('\r\n');

const profiles = new Map<string, Provider[]>([
  ['cpu-sampling', [sampler, runtime(0x14c14fccbdn)]],
  ['dotnet-common', [runtime(0x100003801dn)]],
  ['dotnet-sampled-thread-time', [sampler]],
  ['gc-verbose', [runtime(clrKeywords('gc+gchandle+exception'), verbose)]],
  ['gc-collect', [runtime(1n), { ...runtime(1n), name: 'Microsoft-Windows-DotNETRuntimePrivate' }]],
  [
    'database',
    [
      { name: 'System.Threading.Tasks.TplEventSource', keywords: 0x80n, level: informational },
      {
        name: 'Microsoft-Diagnostics-DiagnosticSource',
        keywords: 3n,
        level: verbose,
        arguments: { FilterAndPayloadSpecs: databaseEvents },
      },
    ],
  ],
]);

export const profileNames = [...profiles.keys()];

function providersOfProfile(name: string): Provider[] {
  const providers = profiles.get(name.trim().toLowerCase());
  if (!providers) throw new DotflameError('usage', `${name} is no profile: choose from ${profileNames.join(', ')}.`);
  return providers;
}

/** PowerShell turns `a,b` into `a b`. A list with commas came whole, and in one with arguments a space may be meant. */
const withCommas = (list: string): string =>
  /[,=]/.test(list) ? list : list.trim().replace(/(?<!:)\s+(?![\s:])/g, ',');

const isNamedLike = (one: Provider) => (other: Provider) => one.name.toLowerCase() === other.name.toLowerCase();

/** One entry for each name, which asks for all that any of its mentions did. */
function unite(providers: Provider[]): Provider[] {
  const united: Provider[] = [];
  for (const provider of providers) {
    const earlier = united.find(isNamedLike(provider));
    if (!earlier) {
      united.push({ ...provider });
      continue;
    }
    earlier.keywords |= provider.keywords;
    // Level 0 lets every event through.
    earlier.level = earlier.level && provider.level && Math.max(earlier.level, provider.level);
    if (provider.arguments) earlier.arguments = { ...earlier.arguments, ...provider.arguments };
  }
  return united;
}

/** The verbose level brings ticks for the runtimes before .NET 10, which have no unbiased samples. */
function withAllocations(providers: Provider[]): Provider[] {
  const allocations = runtime(clrKeywords('gc+allocationsampling'), verbose);
  const asked = providers.find(isNamedLike(allocations));
  const hasTicks = asked && asked.keywords & clrKeywords('gc') && [0, verbose].includes(asked.level);
  return unite([...providers, allocations]).map((provider) =>
    isNamedLike(allocations)(provider) && !hasTicks ? { ...provider, skippedEvents: [allocationTick] } : provider,
  );
}

/** A provider that was asked for by name keeps all of its events. */
function withRequests(providers: Provider[], activitySources: string[]): Provider[] {
  if (providers.some(({ name }) => name.toLowerCase() === diagnosticSource.toLowerCase()))
    throw new DotflameError(
      'usage',
      `--requests sets ${diagnosticSource} itself, and includes database commands: leave out --profile database or that provider.`,
    );
  return unite([...providers, ...requestProviders(activitySources)]);
}

/** Whether nothing is asked for that has stacks to name. */
export const isGcOnly = (providers: Provider[]): boolean =>
  providers.every(({ name, keywords, level }) =>
    profiles.get('gc-collect')?.some((gc) => gc.name === name && gc.keywords === keywords && gc.level === level),
  );

/** As in dotnet-trace, --providers wins over --profile and both over --clrevents, and any of them replaces the default. */
export function resolveProviders(choice: ProviderChoice): {
  providers: Provider[];
  sampler?: SamplerName;
  notes: string[];
} {
  if (choice.clreventlevel !== undefined && !choice.clrevents)
    throw new DotflameError('usage', '--clreventlevel sets the level of --clrevents: give both or neither.');
  if (choice.activitySources?.length && !choice.requests)
    throw new DotflameError('usage', '--activity-source applies only with --requests: add that.');
  const explicit = (choice.providers ?? []).map(withCommas).flatMap(parseProviders);
  const names = (choice.profiles ?? []).flatMap((list) => withCommas(list).split(','));
  const implied = names.flatMap(providersOfProfile);
  const chosen = [...explicit, ...implied.filter((provider) => !explicit.some(isNamedLike(provider)))];
  const notes: string[] = [];
  if (choice.clrevents) {
    const events = runtime(clrKeywords(choice.clrevents), parseLevel(choice.clreventlevel ?? 'informational'));
    if (!chosen.some(isNamedLike(events))) chosen.push(events);
    else notes.push('--clrevents was ignored, because --providers or --profile already sets the runtime provider.');
  }
  const groups = choice.counters === undefined ? [] : parseCounterList(choice.counters);
  const counters = counterProviders(groups, { ...usualSettings, mostHistograms: manyHistograms }, randomUUID());
  const base = unite([...(chosen.length > 0 ? chosen : defaults), ...counters]);
  const providers = choice.requests ? withRequests(base, choice.activitySources ?? []) : base;
  if (choice.sampler && chosen.some(isNamedLike(sampler)))
    throw new DotflameError('usage', "That profile or provider is the runtime's sampler already: leave out --sampler.");
  return {
    providers: choice.allocations ? withAllocations(providers) : providers,
    sampler: choice.sampler ?? (chosen.length > 0 ? undefined : 'auto'),
    notes,
  };
}
