import { expect, test } from 'vitest';
import { noOtherTools } from './other-tools.ts';
import { resolveProviders, type ProviderChoice } from './providers.ts';

const clr = 'Microsoft-Windows-DotNETRuntime';
const sampler = 'Microsoft-DotNETCore-SampleProfiler:0:4';
function allProviders(choice: ProviderChoice) {
  const { providers, costly } = resolveProviders(choice);
  return [...providers, ...costly.flatMap((each) => each.providers)];
}
const defaults = [`${clr}:10009:4`, 'System.Runtime:0:1', `${clr}:8000:4`, `${clr}:4000:4`];
const spelled = (choice: ProviderChoice) =>
  allProviders(choice).map(({ name, keywords, level }) => `${name}:${keywords.toString(16)}:${level}`);

test('--requests adds to the default, and asks for no property that it does not name', () => {
  const choice = { requests: true, activitySources: ['Shop.Jobs'] };
  expect(spelled(choice)).toEqual(
    expect.arrayContaining([...defaults, 'System.Threading.Tasks.TplEventSource:400a3:5']),
  );
  const specs = allProviders(choice).flatMap((each) => each.arguments?.FilterAndPayloadSpecs?.split('\n') ?? []);
  expect(specs.at(-1)).toMatch(/^\[AS\]Shop\.Jobs\//);
  for (const spec of specs) expect(spec).toMatch(/^[^:]+:-\w/);
});

test.each<[ProviderChoice, string]>([
  [{ activitySources: ['Shop'] }, 'only with --requests'],
  [{ requests: true, profiles: ['database'] }, 'leave out --profile database'],
  ...['*', '', 'Shop:Tags', 'Shop\n[AS]Other'].map((name): [ProviderChoice, string] => [
    { requests: true, activitySources: [name] },
    'give one whole name',
  ]),
])('%j is refused', (choice, remedy) => expect(() => resolveProviders(choice)).toThrow(remedy));

test.each<[ProviderChoice, string[]]>([
  [{}, defaults],
  [{ allocations: true }, [...defaults, `${clr}:80000000001:5`]],
  [
    { providers: ['A,B:10', 'C::Warning,D:0xFFFFFFFFFFFFFFFF:9'] },
    ['A:0:4', 'B:10:4', 'C:0:3', 'D:ffffffffffffffff:5'],
  ],
  [
    { providers: ['A B:10'], profiles: ['gc-verbose dotnet-sampled-thread-time'] },
    ['A:0:4', 'B:10:4', `${clr}:8003:5`, sampler],
  ],
  [{ providers: ['A:1:2,a:4:5'] }, ['A:5:5']],
  [{ profiles: ['dotnet-common,DOTNET-sampled-thread-time', 'gc-verbose'] }, [`${clr}:100003801f:5`, sampler]],
  [{ profiles: ['cpu-sampling'], providers: [`${clr}:1:2`] }, [`${clr}:1:2`, sampler]],
  [{ clrevents: 'GC+contention+waithandle', clreventlevel: 'verbose' }, [`${clr}:40000004001:5`]],
])('%o', (choice, expected) => expect(spelled(choice)).toEqual(expected));

test.each(['A:1:1:x=1;Spec="L/E:-a=b;c,d";,B', 'A:1:1:x=1;Spec=\\"L/E:-a=b;c,d\\",B'])('quotes in %s', (list) => {
  const [first, second] = resolveProviders({ providers: [list] }).providers;
  expect(first.arguments).toEqual({ x: '1', Spec: 'L/E:-a=b;c,d' });
  expect(second.name).toBe('B');
});

test('--allocations adds only the events that were not asked for already', () => {
  const kept = (choice: ProviderChoice) => resolveProviders({ ...choice, allocations: true }).costly.at(-1).keptEvents;
  expect(kept({})).toEqual([10, 303]);
  expect(kept({ profiles: ['gc-verbose'] })).toEqual([303]);
});

test('--counters joins the meters with the settings of the tool that has them, under a new id each time', () => {
  const others = { ...noOtherTools, meters: { intervalSeconds: 5, mostHistograms: 20, mostSeries: 70 } };
  const [one, other] = [0, 1].map(() => resolveProviders({ counters: 'Shop' }, others).providers.at(-1).arguments);
  expect(one).toMatchObject({ RefreshInterval: '5', MaxHistograms: '20', MaxTimeSeries: '70' });
  expect(one.ClientId).not.toBe(other.ClientId);
});

test('the recorder samples by default, and with chosen events only if asked', () => {
  expect(resolveProviders({}).sampler).toBe('auto');
  expect(resolveProviders({ clrevents: 'gc' }).sampler).toBeUndefined();
  expect(resolveProviders({ clrevents: 'gc', sampler: 'ptrace' }).sampler).toBe('ptrace');
  expect(() => resolveProviders({ profiles: ['cpu-sampling'], sampler: 'perf' })).toThrow('leave out --sampler');
});

test('--clrevents yields to a profile, with a note', () => {
  const choice = { profiles: ['gc-verbose'], clrevents: 'jit' };
  expect(spelled(choice)).toEqual([`${clr}:8003:5`]);
  expect(resolveProviders(choice).notes).toEqual([expect.stringContaining('--clrevents was ignored')]);
});

test.each<ProviderChoice>([
  ...[':1', 'A:xyz', 'A:1:loud', 'A:1:1:key', 'A:1:1:k="open'].map((list) => ({ providers: [list] })),
  { profiles: ['constructor'] },
  { clrevents: 'gc+nothing' },
  { clreventlevel: '4' },
])('refuses %o', (choice) => expect(() => spelled(choice)).toThrow(expect.objectContaining({ code: 'usage' })));
