function* fieldsOf(value: unknown, path: string): Generator<[path: string, value: unknown]> {
  yield [path, value];
  if (Array.isArray(value)) {
    for (const item of value) yield* fieldsOf(item, `${path}[]`);
  } else if (value && typeof value === 'object') {
    // A tree's levels are alike, so they share one path.
    const above = path.replace(/(\.children\[\])+$/, '.children[]');
    for (const [name, item] of Object.entries(value)) yield* fieldsOf(item, `${above}.${name}`);
  }
}

const typeOf = (value: unknown): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

/** The order of a sum must not matter, so a number counts to six digits. */
const spell = (value: unknown): string => JSON.stringify(typeof value === 'number' ? +value.toPrecision(6) : value);

/** The type of every field, and the values of the named ones. A method's value is its key, and what that stands for. */
export function jsonFacts(json: unknown, values: string[] = []): string[] {
  const facts: string[] = [];
  for (const [path, value] of fieldsOf(json, '$')) {
    facts.push(`${path}: ${typeOf(value)}`);
    if (!values.includes(path)) continue;
    const { key, module, name, signature } = Object(value);
    facts.push(`${path} = ${key === undefined ? spell(value) : `${key} for ${module}!${name}${signature}`}`);
  }
  return facts;
}
