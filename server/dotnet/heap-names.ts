// Names in heap snapshots. dotnet-gcdump writes List`1[System.Int32] as List<System.Int32>, and so <>c as []c.
import { isEntryPoint, joinName, toSourceName, type SourceName } from './method-names.ts';
import { shortName, splitOutsideBrackets } from './type-names.ts';

const qualifiedName = /[\p{L}_][\p{L}\p{N}_.]*/gu;

/** A type in C#, as a frame's name. */
export function toHeapSourceName(recorded: string): SourceName {
  const namespace = /^([\p{L}\p{N}_.]+)\.(?=[^.])/u.exec(recorded)?.[1] ?? '';
  // A wrapper of a COM object is described in words.
  const method = /^\[[^\]]/.test(recorded)
    ? recorded
    : recorded
        .replace(/\[\](?=\p{L})/gu, '<>')
        .replace(qualifiedName, shortName)
        .replaceAll('+', '.')
        .replace(/,(?=[^\s,>\]])/g, ', ');
  return { namespace, type: '', method, takesParameters: false };
}

/** A property, parameter or variable for which the compiler made a field. */
export const nameOfVariable = (field: string): string =>
  field.replace(/^<(\w+)>(k__BackingField|5__\d+|P)$/, '$1').replace('<>4__this', 'this');

/** `Shop.Store._sessions`, or the method that a delegate calls. */
export function toFieldSourceName(recorded: string): SourceName {
  const parts = splitOutsideBrackets(recorded, '.');
  const member = parts.pop() ?? '';
  // With their arguments, types would push the field out of sight.
  const owner = splitOutsideBrackets(parts.join('.'), '+').map((part) => part.replace(/(?<=\w)<.*>/, ''));
  const isHoisted = /^<.+>d(__\d+)?$/.test(owner.at(-1) ?? '');
  const variable = nameOfVariable(member);
  const source = toSourceName(joinName(owner.join('+'), isHoisted ? 'MoveNext' : variable));
  return { ...source, method: isHoisted ? `${source.method}.${variable}` : source.method, takesParameters: false };
}

export function labelOfField(recorded: string): string {
  const { type, method } = toFieldSourceName(recorded);
  return joinName(type, method);
}

const staticRoot = /^\[(static|thread static) (?!vars\])(.*)\]$/;

/** A static field's frame without its namespace. Any other name stays. */
export const shortenRoot = (frame: string): string =>
  frame.replace(staticRoot, (_, kind: string, field: string) => `[${kind} ${labelOfField(field)}]`);

/** Whether an allocation event and a heap mean the same type. Either may lack the types around a nested one. */
export function isSameType(allocated: string, inHeap: string): boolean {
  const name = allocated.replace(/`\d+/g, '').replaceAll('[', '<').replaceAll(']', '>').replaceAll('<>', '[]');
  const innermost = (type: string): string => type.replace(/^[^<]*\+/, '');
  const other = inHeap.replaceAll('<>', '[]');
  return name === other || innermost(name) === inHeap || name === innermost(other);
}

export const isArray = (type: string): boolean => /[[<],*[\]>]$/.test(type);

export const isCollection = (type: string): boolean => isArray(type) || type.startsWith('System.Collections.');

/** The parts of a collection, such as its tables, are nested types, which have no namespace here. */
export const isCollectionPart = (type: string): boolean => isCollection(type) || !/^[^<]*\./.test(type);

export const isClosure = (type: string): boolean => /(^|[.+])(\[\]|<>)c__DisplayClass/.test(type);

export const isCancellationCallback = (type: string): boolean =>
  /^(System\.Threading\.CancellationTokenSource[.+])?CallbackNode$|^System\.Threading\.CancellationCallbackInfo$/.test(
    type,
  );

export const isConnection = (type: string): boolean =>
  /^Microsoft\.AspNetCore\.Server\.[\w.]*Connection(<|$)/.test(type);

/** A call site keeps the one instance of a singleton service. */
export const isServiceCallSite = (type: string): boolean =>
  /^Microsoft\.Extensions\.DependencyInjection\.ServiceLookup\.\w+CallSite$/.test(type);

/** The async method whose state an object of this type holds while it awaits. */
export function pendingMethodIn(type: string): string | undefined {
  const stateMachine = /AsyncStateMachineBox<(?:.*,)?([^,]*\+<.*>d(?:__\d+)?)(<.*>)?>$/.exec(type)?.[1];
  const source = stateMachine && toSourceName(`${stateMachine.replaceAll('[]', '<>')}.MoveNext`);
  return source && `${source.type}.${source.method}`;
}

const ownersAdvice: [owner: RegExp, advice: string][] = [
  [/^System\.Threading\.Channels\./, 'Its reader is slower than its writers, or has stopped.'],
  [
    /\.MemoryCache(\+|$)/,
    'Give the entries an expiration, or the cache a SizeLimit. A cache that is still filling looks the same.',
  ],
  [
    /EntityFrameworkCore\.ChangeTracking\./,
    'A DbContext tracks all that it has loaded or saved: make one for each unit of work, or clear its ChangeTracker.',
  ],
];

export const adviceForOwner = (type: string): string | undefined =>
  ownersAdvice.find(([owner]) => owner.test(type))?.[1];

export const isServiceScope = (type: string): boolean => type.endsWith('.ServiceProviderEngineScope');

export const isContainer = (type: string): boolean =>
  isServiceScope(type) ||
  /^Microsoft\.Extensions\.(DependencyInjection\.ServiceProvider|Hosting\.Internal\.Host)$/.test(type);

/** All that a load context has loaded lives as long as this object does. */
export const isLoadContext = (type: string): boolean => type === 'System.Reflection.LoaderAllocator';

export const isOptionsListener = (type: string): boolean => /\bChangeTrackerDisposable\b/.test(type);

export const isThreadLocal = (type: string): boolean => /^System\.Threading\.ThreadLocal<|^LinkedSlot</.test(type);

export const isDelay = (type: string): boolean => /^(System\.Threading\.Tasks\.Task\+)?DelayPromise/.test(type);

export const isTimer = (type: string): boolean => type === 'System.Threading.TimerQueueTimer';

/** The runtime keeps returned buffers for reuse, up to a limit, and frees them when memory is short. */
export const isPool = (type: string): boolean =>
  /^System\.Buffers\.\w*ArrayPool|^(Partitions?|ThreadLocalArray)<|PinnedBlockMemoryPool|^Microsoft\.Extensions\.ObjectPool\./.test(
    type,
  );

export type RootKind = 'static' | 'thread' | 'main' | 'stack' | 'finalizer' | 'dependent' | 'handle';

/** What a root's frame means, as the end of "held by". */
export function describeRoot(frame: string): { kind: RootKind; text: string } {
  const [, kind, field] = staticRoot.exec(shortenRoot(frame)) ?? [];
  if (kind === 'static') return { kind, text: `the static field ${field}` };
  if (field) return { kind: 'thread', text: `the thread-static field ${field}` };
  if (frame === '[unnamed statics]') return { kind: 'handle', text: 'a static field whose name cannot be read' };
  const method = /^\[local var in (.*)\]$/.exec(frame)?.[1];
  if (method) {
    const source = toSourceName(method);
    return {
      kind: isEntryPoint(method) ? 'main' : 'stack',
      text: `a local variable of ${source.type}.${source.method}`,
    };
  }
  if (/local var/i.test(frame)) return { kind: 'stack', text: 'a local or thread-static variable' };
  if (/finaliz/i.test(frame)) return { kind: 'finalizer', text: 'the finalizer queue' };
  if (/dependent/i.test(frame))
    return { kind: 'dependent', text: 'the keys of a ConditionalWeakTable, which this file does not name' };
  if (/^\[COM/.test(frame)) return { kind: 'handle', text: 'a reference from COM' };
  const strength = /strong|pinn/i.exec(frame)?.[0].toLowerCase();
  return {
    kind: 'handle',
    text: strength ? `a ${strength === 'pinn' ? 'pinned' : 'strong'} GC handle` : 'a GC handle',
  };
}

/** The method whose stack frame shows that the finalizer thread was at work. */
export const finalizerIn = (frame: string): string | undefined => {
  const method = /^\[local var in (.*\.Finalize)\]$/.exec(frame)?.[1];
  return method && `the finalizer of ${toSourceName(method).type}`;
};

export const isSemaphoreWaiter = (type: string): boolean => type === 'System.Threading.SemaphoreSlim+TaskNode';
