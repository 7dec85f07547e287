/** A method as the runtime's own events name it. */
export interface AgentName {
  module: string;
  name: string;
  signature: string;
}

/** Splits at the separators that lie outside angle brackets. */
function splitOutside(text: string, separator: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of text) {
    depth += Number(character === '<') - Number(character === '>');
    if (character === separator && depth === 0) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts;
}

/** `List<T>` gives `List` and 1. A compiler's name may begin with brackets, which hold no arguments. */
function splitArguments(name: string): [plain: string, count: number] {
  for (let [index, depth] = [name.length - 1, 0]; name.endsWith('>') && index > 0; index--) {
    depth += Number(name[index] === '>') - Number(name[index] === '<');
    if (depth === 0) return [name.slice(0, index), splitOutside(name.slice(index + 1, -1), ',').length];
  }
  return [name, 0];
}

/** Only the innermost type has arguments, with those of the outer types among them. The compiler's own types add none. */
function toRuntimeName(namespace: string, types: string[], method: string): string {
  const split = types.filter(Boolean).map(splitArguments);
  const [innermost = '', count = 0] = split.at(-1) ?? [];
  const type = split.map(([plain]) => plain).join('+') + (count && !innermost.startsWith('<') ? `\`${count}` : '');
  return [namespace, type, splitArguments(method)[0]].filter(Boolean).join('.');
}

/** `|lm:Shop |ns:Shop.Api |ct:Cart.Line |cg:<T> |fn:Add |fg: |sg:(Int32 count)`. Older agents lack some parts. */
export function parseDatadogName(text: string): AgentName | undefined {
  if (!text.startsWith('|lm:')) return undefined;
  const parts = new Map(
    text.split(/ ?\|(?=(?:lm|ns|ct|cg|fn|fg|sg):)/).map((part) => [part.slice(0, 2), part.slice(3).trim()]),
  );
  const [module, namespace, type, generics, method] = ['lm', 'ns', 'ct', 'cg', 'fn'].map((key) => parts.get(key) ?? '');
  // Its parameters are in a spelling of their own, which would keep a method from matching in a comparison.
  return { module, name: toRuntimeName(namespace, splitOutside(type + generics, '.'), method), signature: '' };
}

/** `Shop.Api!Cart.Line<T>.Add`, with the assembly as its file name. */
export function parsePyroscopeName(text: string, file: string): AgentName | undefined {
  const [, namespace, rest] = /^([\p{L}\p{N}_.]*)!([^\s=(][^()]*)$/u.exec(text) ?? ([] as (string | undefined)[]);
  if (namespace === undefined || !rest?.includes('.')) return undefined;
  const parts = splitOutside(rest, '.');
  // A constructor's name begins with a dot, and an explicit implementation's with its interface's namespace.
  const explicit = parts.findIndex(
    (part, index) => index > 0 && index < parts.length - 1 && /^(|System|Microsoft)$/.test(part),
  );
  const method = parts.splice(explicit > 0 ? explicit : -1).join('.');
  const isSource = /[\\/]|\.(cs|fs|vb)$/.test(file);
  return { module: isSource ? '' : file, name: toRuntimeName(namespace, parts, method), signature: '' };
}
