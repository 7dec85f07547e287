import { splitOutsideBrackets, toCSharpParameters, toCSharpType } from './type-names.ts';

/** A method as its author wrote it. Compiler-made types and numbering are gone. */
export interface SourceName {
  namespace: string;
  /** With its outer types: `Outer.Inner<T>`. */
  type: string;
  method: string;
  /** False for accessors and state machines, whose recorded arguments say nothing. */
  takesParameters: boolean;
}

const operators: Record<string, string> = {
  Addition: '+',
  Subtraction: '-',
  Multiply: '*',
  Division: '/',
  Modulus: '%',
  Equality: '==',
  Inequality: '!=',
  LessThan: '<',
  GreaterThan: '>',
  LessThanOrEqual: '<=',
  GreaterThanOrEqual: '>=',
  BitwiseAnd: '&',
  BitwiseOr: '|',
  ExclusiveOr: '^',
  LeftShift: '<<',
  RightShift: '>>',
  UnaryNegation: '-',
  LogicalNot: '!',
  OnesComplement: '~',
  Increment: '++',
  Decrement: '--',
  Implicit: 'implicit',
  Explicit: 'explicit',
};

const stateMachine = /^<(.+)>d(?:__\d+)?(?:`\d+)?(?:\[.*\])?$/;
const closure = /^<>c(?:__DisplayClass|$|`|__\d|\[)/;
/** F# names a closure after its binding and line, and counts namesakes: `quote@7`, `quote@9-1`. */
const fsharpClosure = /^(.+)@\d+(?:-(\d+))?[TD]?(?:`\d+)?(?:\[.*\])?$/;
const accessor = /^(get|set|add|remove)_(.+)$/;

/** `List`1` gives `List<T>`, and `Dictionary`2[System.__Canon,System.Int32]` gives `Dictionary<T, int>`. */
function formatType(segment: string): string {
  const generic = /^([^`[]+)(?:`(\d{1,2}))?(?:\[(.+)\])?$/.exec(segment);
  if (!generic || (!generic[2] && !generic[3])) return segment;
  const [, name, arity, instantiation] = generic;
  // A type nested in a generic one is recorded with its outer type's arguments, and has no arity of its own.
  if (!arity) return name;
  const placeholders = Array.from({ length: Number(arity) }, (_, index) => (index ? `T${index + 1}` : 'T'));
  const given = instantiation ? splitOutsideBrackets(instantiation, ',').slice(-placeholders.length) : [];
  const formatted = placeholders.map((placeholder, index) =>
    !given[index] || given[index] === 'System.__Canon' ? placeholder : toCSharpType(given[index]),
  );
  return `${name}<${formatted.join(', ')}>`;
}

function formatMember(member: string, typeName: string): string {
  const suffixes: string[] = [];
  // F# lifts an inner function to `loop@12`, and calls a program without an [<EntryPoint>] `main@`.
  let name = typeName && member.includes('@') ? member.replace(/(?<=.)@(\d+(-\d+)?)?$/, '') : member;
  for (let made; (made = /^<(.+)>(?:b__(?:\d+_)?(\d+)|g__([^|]+)\|[\d_]+|\$)$/.exec(name)); name = made[1]) {
    const [, , lambdaNumber, localFunction] = made;
    if (localFunction) suffixes.unshift(localFunction);
    else if (lambdaNumber) suffixes.unshift(lambdaNumber === '0' ? 'lambda' : `lambda#${Number(lambdaNumber) + 1}`);
  }
  const className = typeName.replace(/[`[].*/, '');
  if (name === '.ctor' || name === '-ctor') name = className;
  else if (name === '.cctor' || name === '-cctor') name = `static ${className}`;
  else if (name.startsWith('op_') && Object.hasOwn(operators, name.slice(3)))
    name = `operator ${operators[name.slice(3)]}`;
  else name = name.replace(accessor, '$2.$1');
  return [name, ...suffixes].join('.');
}

/** Mono joins nested types with a dot. Only those that the compiler made, and those in a generic type, can be told from a namespace. */
function joinNestedTypes(segments: string[]): string[] {
  const endsInInterface = /^I[A-Z]/.test(segments.at(-1) ?? '');
  const joined: string[] = [];
  for (const segment of segments) {
    const outer = joined.at(-1);
    const isNested = outer && (segment.startsWith('<') || (!endsInInterface && /^[^+]*`/.test(outer)));
    joined.push(isNested ? `${joined.pop()}+${segment}` : segment);
  }
  return joined;
}

/** Where the type ends and the member begins: `A.B..ctor`, and `A.B.System.IDisposable.Dispose` for an explicit implementation. */
function splitMember(name: string): [owner: string[], member: string] {
  let segments = splitOutsideBrackets(name, '.');
  let member = segments.pop() ?? '';
  if (segments.at(-1) === '') member = segments.pop() + `.${member}`;
  if (/[<`]/.test(name) && !segments.some((segment) => /^[^[]*\+/.test(segment))) segments = joinNestedTypes(segments);
  const nested = segments.findIndex((segment) => /[+`]/.test(segment));
  const framework = segments.findIndex((segment, index) => index > 0 && segment === 'System');
  const typeEnd =
    nested >= 0 ? nested + 1 : framework > 0 && /^I[A-Z]/.test(segments.at(-1) ?? '') ? framework : segments.length;
  return [segments.slice(0, typeEnd), member];
}

/** The method of an F# closure, or of the state machine of a `task` or `seq` expression. */
function fsharpMethod(
  [, binding, namesakes]: RegExpExecArray,
  member: string,
  typeName: string,
): Pick<SourceName, 'method' | 'takesParameters'> {
  const parent = formatMember(binding, typeName);
  if (member === 'MoveNext' || member === 'GenerateNext') return { method: parent, takesParameters: false };
  const lambda = namesakes ? `lambda#${Number(namesakes) + 1}` : 'lambda';
  return {
    method: joinName(parent, lambda, member === 'Invoke' ? '' : formatMember(member, 'new')),
    takesParameters: true,
  };
}

export function toSourceName(name: string): SourceName {
  // Without a type it is a native function, such as the kernel's set_pte_range.
  if (accessor.test(name) && !name.includes('.'))
    return { namespace: '', type: '', method: name, takesParameters: true };
  // F# keeps a file's top-level code and some closures in a type of this name.
  const [owner, member] = splitMember(name.startsWith('<') ? name.replace(/^<StartupCode\$[^>]*>\.\$/, '') : name);
  let types = splitOutsideBrackets(owner.pop() ?? '', '+');
  const fsharp = name.includes('@') && fsharpClosure.exec(types[types.length - 1]);
  if (fsharp) {
    types.pop();
    // After a dot, as Mono writes it.
    if (!types.length) types = owner.splice(-1);
    const type = types.map(formatType).join('.');
    return { namespace: owner.join('.'), type, ...fsharpMethod(fsharp, member, types.at(-1) ?? '') };
  }
  const machine = stateMachine.exec(types[types.length - 1]);
  const isMachineBody = machine !== null && member === 'MoveNext';
  if (machine) types.pop();
  types = types.filter((segment) => !closure.test(segment));

  const typeName = types.at(-1) ?? '';
  let method = formatMember(machine ? machine[1] : member, typeName);
  if (machine && !isMachineBody) method += `.${formatMember(member, 'new')}`;
  const isAccessor = accessor.test(member) && !member.endsWith('_Item');
  return {
    namespace: owner.join('.'),
    type: types.map(formatType).join('.'),
    method,
    takesParameters: !isMachineBody && !isAccessor,
  };
}

export const joinName = (...parts: string[]): string => parts.filter(Boolean).join('.');

export const parameterList = (signature: string): string =>
  signature.startsWith('(') ? `(${toCSharpParameters(signature)})` : '';

export const isStateMachine = (name: string): boolean =>
  name.endsWith('.MoveNext') && /(>d(__\d+)?|@\d+(-\d+)?)(`\d+)?(\[.*\])?\.MoveNext$/.test(name);

const csharpMain = /(^|\.)(Main|<Main>\$?)$|[.+]<(Main|<Main>\$)>d__\d+\.MoveNext$/;
/** Message loops that a program's Main calls. */
const libraryMain = /^(UIKit\.UI|AppKit\.NS)Application\.Main$/;

/** F#'s `main` is in a module. A bare `main` is native code, such as the `dotnet` host's. */
export const isEntryPoint = (name: string): boolean =>
  name.includes('Main') && csharpMain.test(name)
    ? !libraryMain.test(name)
    : name.endsWith('.main') || name.endsWith('.main@');

/** For a row that stands for all of a method's lambdas: `Add.lambda#2` gives `Add.lambdas`. */
export const withLambdasMerged = (label: string): string => label.replace(/\.lambda(#\d+)?(?=$|[.(])/g, '.lambdas');

export const isFinalizerName = (name: string): boolean => name.endsWith('.Finalize');

/** Each compiled regular expression gets dynamic methods with its own number, such as `Regex12_Scan`. */
export const countCompiledRegexes = (names: string[]): number =>
  new Set(names.flatMap((name) => /\bRegex(\d+)_\w+$/.exec(name)?.[1] ?? [])).size;
