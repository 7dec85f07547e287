import { DotflameError } from '../contract/errors.ts';
import { clrKeywords } from './clr-keywords.ts';
import { costly, type CostlyEvents } from './costly-events.ts';
import {
  counterProviders,
  eventCountersOf,
  manyHistograms,
  noteSlowCounters,
  parseCounterList,
  usualSettings,
} from './counter-list.ts';
import { noOtherTools, type OtherTools } from './other-tools.ts';
import { informational, parseLevel, parseProviders, verbose, type Provider } from './provider-syntax.ts';
import { detailProviders, diagnosticSource, hosting } from './request-providers.ts';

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
const [allocationTick, allocationSample, workerWait] = [10, 303, 57];
const exceptionThrown = 80;
/** The starts and stops of catch, finally and filter blocks, which no view reads and which cost more than the throw. */
const exceptionHandling = [250, 251, 252, 253, 254, 255, 256];
const sampler: Provider = { name: 'Microsoft-DotNETCore-SampleProfiler', keywords: 0n, level: informational };

/** They mark the measured iterations, and no other program has them. */
export const benchmarkEvents: Provider = {
  name: 'BenchmarkDotNet.EngineEventSource',
  keywords: 0n,
  level: informational,
};

/** The recorder adds the samples, and follows the JIT in a session of its own, which has to be verbose. */
const defaults = (others: OtherTools): Provider[] => [
  { ...runtime(clrKeywords('gc+loader+threading')), skippedEvents: [workerWait] },
  eventCountersOf('System.Runtime', 1, others),
];
const costlyDefaults = [
  costly('exceptions', [{ ...runtime(clrKeywords('exception')), skippedEvents: exceptionHandling }], [exceptionThrown]),
  costly('contention', [runtime(clrKeywords('contention'))]),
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
function allocationsBeside(providers: Provider[]): CostlyEvents {
  const allocations = { ...runtime(clrKeywords('gc+allocationsampling'), verbose), skippedEvents: [allocationTick] };
  const asked = providers.find(isNamedLike(allocations));
  const has = (keyword: string): boolean =>
    !!asked && !!(asked.keywords & clrKeywords(keyword)) && (keyword !== 'gc' || [0, verbose].includes(asked.level));
  const kept = [...(has('gc') ? [] : [allocationTick]), ...(has('allocationsampling') ? [] : [allocationSample])];
  return costly('allocations', [allocations], kept);
}

export const isBridge = ({ name }: Provider): boolean => name.toLowerCase() === diagnosticSource.toLowerCase();

/** A runtime has one set of arguments for a provider, such as its counters' interval, and one subscription to the bridge. */
export const mayDisturbOthers = (provider: Provider): boolean => !!provider.arguments || isBridge(provider);

const bridgeIsTaken = `Another tool may be reading ${diagnosticSource}, and a program serves it to only one`;

/** A provider that was asked for by name keeps all of its events. Details start first, so that no request lacks them. */
function requestsBeside(providers: Provider[], activitySources: string[], others: OtherTools): CostlyEvents[] {
  if (providers.some(isBridge))
    throw new DotflameError(
      'usage',
      `--requests sets ${diagnosticSource} itself, and includes database commands: leave out --profile database or that provider.`,
    );
  if (activitySources.length && (others.hasTracer || others.usesBridge))
    throw new DotflameError(
      'usage',
      `${others.hasTracer ? 'The program has a tracer, which would drop or misplace spans under the activities that --activity-source starts' : bridgeIsTaken}: leave out --activity-source, or accept that with --take-over.`,
    );
  const withNamed = (wanted: Provider[]): Provider[] =>
    unite([...providers.filter((each) => wanted.some(isNamedLike(each))), ...wanted]);
  const details = detailProviders(activitySources).filter((each) => !others.usesBridge || !isBridge(each));
  return [costly('details', withNamed(details)), costly('requests', withNamed([hosting]))];
}

/** Of a provider whose events have a session of their own, only the counters stay. */
const withoutEventsOf =
  (kinds: CostlyEvents[]) =>
  (provider: Provider): Provider =>
    kinds.some(({ providers }) => providers.some(isNamedLike(provider)))
      ? { ...provider, keywords: 0n, level: 1 }
      : provider;

/** Whether nothing is asked for that has stacks to name. */
export const isGcOnly = (providers: Provider[]): boolean =>
  providers.every(({ name, keywords, level }) =>
    profiles.get('gc-collect')?.some((gc) => gc.name === name && gc.keywords === keywords && gc.level === level),
  );

/** As in dotnet-trace, --providers wins over --profile and both over --clrevents, and any of them replaces the default. */
export function resolveProviders(
  choice: ProviderChoice,
  others = noOtherTools,
): {
  providers: Provider[];
  costly: CostlyEvents[];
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
  // A program has one session for its meters, which takes in only those who agree with it.
  const counters = counterProviders(
    groups,
    others.meters ?? { ...usualSettings, mostHistograms: manyHistograms },
    others,
  );
  const base = unite([...(chosen.length > 0 ? chosen : defaults(others)), ...counters]);
  const ofRequests = choice.requests ? requestsBeside(base, choice.activitySources ?? [], others) : [];
  if (others.usesBridge && base.some(isBridge))
    throw new DotflameError(
      'usage',
      `${bridgeIsTaken}: leave it out, or end that tool's subscription with --take-over.`,
    );
  if (others.usesBridge && choice.requests)
    notes.push(
      `${bridgeIsTaken}, so this recording lacks route templates, status codes and the commands of EF Core and SqlClient. --take-over gets them, and ends that tool's subscription.`,
    );
  const slowCounters = (!chosen.length || groups.length > 0) && noteSlowCounters(1, others);
  if (slowCounters) notes.push(slowCounters);
  if (choice.sampler && chosen.some(isNamedLike(sampler)))
    throw new DotflameError('usage', "That profile or provider is the runtime's sampler already: leave out --sampler.");
  return {
    providers: unite([
      ...base.map(withoutEventsOf(ofRequests)),
      ...(choice.requests ? [eventCountersOf(hosting.name, 1, others)] : []),
    ]),
    costly: [
      ...(chosen.length > 0 ? [] : costlyDefaults),
      ...(choice.allocations ? [allocationsBeside(base)] : []),
      ...ofRequests,
    ],
    sampler: choice.sampler ?? (chosen.length > 0 ? undefined : 'auto'),
    notes,
  };
}
