// Turns types as the runtime writes them (class System.Func`2<!!0,int32>, List`1[System.__Canon]) into C# (Func<T, int>).

const keywords = new Map(
  Object.entries({
    int8: 'sbyte',
    uint8: 'byte',
    int16: 'short',
    uint16: 'ushort',
    int32: 'int',
    uint32: 'uint',
    int64: 'long',
    uint64: 'ulong',
    float32: 'float',
    float64: 'double',
    wchar: 'char',
    __Canon: 'T',
    SByte: 'sbyte',
    Byte: 'byte',
    Int16: 'short',
    UInt16: 'ushort',
    Int32: 'int',
    UInt32: 'uint',
    Int64: 'long',
    UInt64: 'ulong',
    Single: 'float',
    Double: 'double',
    Decimal: 'decimal',
    Char: 'char',
    Boolean: 'bool',
    String: 'string',
    Object: 'object',
    Void: 'void',
    IntPtr: 'nint',
    UIntPtr: 'nuint',
  }),
);

/** Splits at the separators that are outside all brackets. */
export function splitOutsideBrackets(text: string, separator: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '<' || character === '[' || character === '(') depth++;
    else if (character === '>' || character === ']' || character === ')') depth = Math.max(0, depth - 1);
    else if (character === separator && depth === 0) {
      parts.push(text.slice(start, index));
      start = index + 1;
    }
  }
  parts.push(text.slice(start));
  return parts;
}

/** List`1[System.Int32] has generic arguments in square brackets; int32[] and int32[,] are arrays. */
function squareToAngleBrackets(text: string): string {
  const closers: string[] = [];
  return text.replace(/\[(?=([,\]]|\d)?)|\]/g, (bracket, arrayMark: string | undefined) => {
    if (bracket === ']') return closers.pop() ?? bracket;
    closers.push(arrayMark ? ']' : '>');
    return arrayMark ? '[' : '<';
  });
}

export function shortName(qualifiedName: string): string {
  const name = qualifiedName.slice(qualifiedName.search(/[^./+]*$/)).replace(/`\d+$/, '');
  const isBuiltIn = qualifiedName === name || qualifiedName === `System.${name}`;
  return (isBuiltIn && keywords.get(name)) || name;
}

/** Works on one type or on a list of them. Namespaces and outer types are left out. */
export function toCSharpType(runtimeSpelling: string): string {
  const unadorned = runtimeSpelling
    .replace(/\s*(required_modifier|optional_modifier|modreq|modopt)[ (]+(class )?[\w.]+\)?\s*/g, ' ')
    .replace(/\b(value class|valuetype|class) /g, '')
    .replace(/\b(native )?(unsigned )?int\b/g, (_, __, unsigned) => (unsigned ? 'nuint' : 'nint'))
    .replace(/\bunsigned int/g, 'uint');
  return squareToAngleBrackets(unadorned)
    .replace(/!!?(\d+)/g, (_, position: string) => (position === '0' ? 'T' : `T${Number(position) + 1}`))
    .replace(/[\p{L}_][\p{L}\p{N}_.+/`]*/gu, shortName)
    .replace(/\s*,\s*(?![,\]])/g, ', ')
    .trim();
}

/** `(int32&,class System.String)` gives `ref int, string`. What follows the list only keeps twins apart. */
export function toCSharpParameters(signature: string): string {
  return splitOutsideBrackets(signature.slice(1, signature.lastIndexOf(')')), ',')
    .map((parameter) => toCSharpType(parameter).replace(/^(.*?)\s*&$/, 'ref $1'))
    .join(', ');
}
