import type { AgentName } from './agent-names.ts';

const keywords = new Map([
  ['string', 'class System.String'],
  ['object', 'class System.Object'],
  ['char', 'wchar'],
  ['typedref', 'refany'],
  ['native int', 'int'],
  ['native uint', 'unsigned int'],
  ...[8, 16, 32, 64].map((bits) => [`uint${bits}`, `unsigned int${bits}`] as const),
]);

/** A type's own name may begin with, and after a slash or dot go on with, a compiler's `<...>`. */
const argumentPart =
  /(class|valuetype) (?:\[[^[\]]*\])?((?:(?<=[ \]/.<])<[^<>]*>|[^,<>()[\]&* ])+)|native u?int\b|\w+/g;

/** Events leave out the assembly and any outer type. */
const toEventForm = (part: string, keyword?: string, type = ''): string =>
  keyword
    ? `${keyword === 'class' ? keyword : 'value class'} ${type.slice(type.lastIndexOf('/') + 1)}`
    : (keywords.get(part) ?? part);

/**
 * Reads `ret [Module] Ns.Type::Method(args)[Tier]` as the runtime's events spell it, so that its tiers merge.
 * SymbolName.cs does the same for the traces of collect-linux.
 */
export function parsePerfMapName(symbol: string): AgentName | undefined {
  const separator = symbol.indexOf('::');
  const module = separator > 0 && / \[([^[\]]+)\] /.exec(symbol.slice(0, separator));
  const close = symbol.lastIndexOf(')');
  if (!module || !/^(\[.*\])?$/.test(symbol.slice(close + 1))) return undefined;
  let open = close;
  for (let depth = 1; depth > 0 && --open > separator;)
    depth += Number(symbol[open] === ')') - Number(symbol[open] === '(');
  if (open <= separator) return undefined;
  const type = symbol.slice(module.index + module[0].length, separator);
  const parameters = symbol.slice(open, close + 1).replace(/ ?\/\* p?MT: \w+ \*\//g, '');
  return {
    module: module[1],
    name: [type, symbol.slice(separator + 2, open)].filter(Boolean).join('.'),
    signature: parameters.replace(argumentPart, toEventForm).replace(/\bpMT: (0x)?[\da-f]+/gi, '[type]'),
  };
}
