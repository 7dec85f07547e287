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
  let name = member;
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

/** Where the type ends and the member begins: `A.B..ctor`, and `A.B.System.IDisposable.Dispose` for an explicit implementation. */
function splitMember(name: string): [owner: string[], member: string] {
  const segments = splitOutsideBrackets(name, '.');
  let member = segments.pop() ?? '';
  if (segments.at(-1) === '') member = segments.pop() + `.${member}`;
  const nested = segments.findIndex((segment) => /[+`]/.test(segment));
  const framework = segments.findIndex((segment, index) => index > 0 && segment === 'System');
  const typeEnd =
    nested >= 0 ? nested + 1 : framework > 0 && /^I[A-Z]/.test(segments.at(-1) ?? '') ? framework : segments.length;
  return [segments.slice(0, typeEnd), member];
}

export function toSourceName(name: string): SourceName {
  const [owner, member] = splitMember(name);
  let types = splitOutsideBrackets(owner.pop() ?? '', '+');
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
  name.endsWith('.MoveNext') && />d(__\d+)?(`\d+)?(\[.*\])?\.MoveNext$/.test(name);

export const isEntryPoint = (name: string): boolean =>
  name.includes('Main') && /(^|\.)(Main|<Main>\$?)$|\+<(Main|<Main>\$)>d__\d+\.MoveNext$/.test(name);

/** For a row that stands for all of a method's lambdas: `Add.lambda#2` gives `Add.lambdas`. */
export const withLambdasMerged = (label: string): string => label.replace(/\.lambda(#\d+)?(?=$|[.(])/g, '.lambdas');
