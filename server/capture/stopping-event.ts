import { DotflameError } from '../contract/errors.ts';

/** dotnet-trace's three `--stopping-event-*` flags, as they were typed. */
export interface StoppingEventFlags {
  stoppingEventProviderName?: string;
  stoppingEventEventName?: string;
  stoppingEventPayloadFilter?: string;
}

export interface StoppingEvent {
  provider: string;
  name?: string;
  /** The value that each of these fields must have. */
  payload: Record<string, string>;
}

const usage = (message: string): DotflameError => new DotflameError('usage', message);

function fieldAndValue(pair: string): [string, string] {
  const [, field, value] = /^([^:]+):(.*)$/s.exec(pair) ?? [];
  if (!field) throw usage(`"${pair}" is no payload filter: write field:value, separated by commas.`);
  return [field.trim(), value];
}

export function stoppingEventOf(flags: StoppingEventFlags): StoppingEvent | undefined {
  const { stoppingEventProviderName: provider, stoppingEventEventName: name } = flags;
  const filter = flags.stoppingEventPayloadFilter;
  if (filter && !name) throw usage('--stopping-event-payload-filter needs --stopping-event-event-name: add it.');
  if (name && !provider) throw usage('--stopping-event-event-name needs --stopping-event-provider-name: add it.');
  if (!provider) return undefined;
  const pairs = filter ? filter.split(',').map(fieldAndValue) : [];
  return { provider, name: name || undefined, payload: Object.fromEntries(pairs) };
}

/** An event that is not recorded would be waited for in vain. */
export function requireRecorded({ provider }: StoppingEvent, providers: { name: string }[]): void {
  const names = [...new Set(providers.map(({ name }) => name))];
  if (!names.includes(provider))
    throw usage(`${provider} is not recorded: add it with --providers, or stop on one of ${names.join(', ')}.`);
}
