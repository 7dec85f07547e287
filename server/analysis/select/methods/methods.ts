import { fileNameOf, type Place } from '../../../contract/place.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import { shortenRoot, toFieldSourceName, toHeapSourceName } from '../../../dotnet/heap-names.ts';
import { joinName, parameterList, toSourceName, type SourceName } from '../../../dotnet/method-names.ts';
import { toCSharpType } from '../../../dotnet/type-names.ts';
import { FunctionKind, hasOwner, type Dataset, type Functions } from '../../../model/dataset.ts';
import { hashOfKey, hashText, keyOfHash } from '../../../model/keys.ts';
import { LazyColumn } from '../../support/lazy-column.ts';
import { memoize, memoizeText } from '../../support/memo.ts';

/** Frames that transforms add to a tree. Shared links hold the hashes of these names, so they must not change. */
const syntheticNames = { truncatedStacks: '[stacks cut at the frame cap]', folded: '[only folded frames]' };

/** Keys, readable names and search for a function table. Each is computed when first asked for. */
export class Methods {
  readonly hashes: LazyColumn<number>;
  readonly searchTexts: LazyColumn<string>;
  /** Lower-case labels, as the tables show them. */
  readonly sortNames: LazyColumn<string>;
  /** Labels with their namespace. */
  readonly fullNames: LazyColumn<string>;
  /** Where the functions that have source begin. */
  readonly places?: Map<number, Place>;
  private readonly parametersOf = memoizeText(parameterList);
  private lastSearch?: { text: string; matches: Uint8Array };
  private readonly sourceNames: (SourceName | undefined)[];

  /** The recorded functions, then the synthetic ones. */
  readonly functions: Functions;
  readonly synthetic: Record<keyof typeof syntheticNames, number>;

  /** `given` supplies names and hashes where a row stands for several functions, so that they cannot be computed. */
  constructor(
    { name, module, signature, kind }: Functions,
    given: { sourceNames?: (SourceName | undefined)[]; hashes?: number[]; places?: Map<number, Place> } = {},
  ) {
    this.places = given.places;
    const added = Object.values(syntheticNames);
    const blanks = added.map(() => '');
    this.functions = {
      name: name.concat(added),
      module: module.concat(blanks),
      signature: signature.concat(blanks),
      kind: kind.concat(added.map(() => FunctionKind.special)),
    };
    this.synthetic = Object.fromEntries(
      Object.keys(syntheticNames).map((role, index) => [role, name.length + index]),
    ) as Methods['synthetic'];

    this.sourceNames = given.sourceNames ?? new Array<SourceName | undefined>(this.count);
    const all = this.functions;
    this.hashes = new LazyColumn(
      this.count,
      (fn) => given.hashes?.[fn] ?? hashText(all.module[fn], all.name[fn], all.signature[fn]),
    );
    this.sortNames = new LazyColumn(this.count, (fn) => this.labelOf(fn).toLowerCase());
    this.fullNames = new LazyColumn(this.count, (fn) => joinName(this.sourceNameOf(fn).namespace, this.labelOf(fn)));
    this.searchTexts = new LazyColumn(this.count, (fn) => {
      const readable = joinName(this.sourceNameOf(fn).namespace, this.labelOf(fn));
      return `${all.module[fn]}!${all.name[fn]}${all.signature[fn] && '('}${readable === all.name[fn] ? '' : `\n${readable}(`}`.toLowerCase();
    });
  }

  get count(): number {
    return this.functions.name.length;
  }

  keyOf(fn: number): string {
    return keyOfHash(this.hashes.at(fn));
  }

  /** The function with this key, or -1. */
  find(key: string): number {
    return key ? this.hashes.all.indexOf(hashOfKey(key)) : -1;
  }

  /**
   * Finds functions by key (several are separated by spaces) or else by name. A name may be the recorded one or the C#
   * one, with or without its namespace.
   */
  resolve(keyOrName: string): number[] {
    const byKey = keyOrName.split(' ').map((key) => this.find(key));
    if (!byKey.includes(-1) || !keyOrName) return keyOrName ? byKey : [];
    const wanted = keyOrName.toLowerCase();
    const matches = this.matching(keyOrName);
    return [...matches.keys()].filter((fn) => {
      if (!matches[fn]) return false;
      const { name, displayName } = this.describe(fn, false);
      return [name, displayName, displayName.replace(/\(.*/, '')].some((each) =>
        `.${each.toLowerCase()}`.endsWith(`.${wanted}`),
      );
    });
  }

  sourceNameOf(fn: number): SourceName {
    const { kind, name } = this.functions;
    if (fn === 0) return { namespace: '', type: '', method: '(all)', takesParameters: false };
    if (kind[fn] === FunctionKind.object) return (this.sourceNames[fn] ??= toHeapSourceName(name[fn]));
    if (kind[fn] === FunctionKind.field) return (this.sourceNames[fn] ??= toFieldSourceName(name[fn]));
    return (this.sourceNames[fn] ??=
      kind[fn] === FunctionKind.method
        ? toSourceName(name[fn])
        : {
            namespace: '',
            type: '',
            method: kind[fn] === FunctionKind.type ? toCSharpType(name[fn]) : shortenRoot(name[fn]),
            takesParameters: false,
          });
  }

  labelOf(fn: number): string {
    const { type, method } = this.sourceNameOf(fn);
    return joinName(type, method);
  }

  describe(fn: number, isUser: boolean): Method {
    const { name, signature, module, kind } = this.functions;
    const source = this.sourceNameOf(fn);
    const label = this.labelOf(fn);
    // System.String is string, and not System.string.
    const isKeyword = kind[fn] === FunctionKind.object && source.namespace === 'System' && /^[a-z]/.test(label);
    const codeOrigin = isUser ? 'user' : 'framework';
    return {
      key: this.keyOf(fn),
      name: name[fn],
      signature: signature[fn],
      module: module[fn],
      displayName:
        joinName(isKeyword ? '' : source.namespace, label) +
        (source.takesParameters ? this.parametersOf(signature[fn]) : ''),
      label,
      shortLabel: source.method,
      origin: hasOwner(kind[fn]) ? codeOrigin : kind[fn] === FunctionKind.type ? 'type' : 'special',
      ...this.places?.get(fn),
    };
  }

  /** 1 for each function whose module, recorded name or C# name contains the text, whatever its case. */
  matching(text: string): Uint8Array {
    if (this.lastSearch?.text === text) return this.lastSearch.matches;
    const { name, module, signature } = this.functions;
    const searchTexts = this.searchTexts.all;
    // Parameter lists are costly to format, so they are compared only for functions whose name matches.
    const needle = text.trim().toLowerCase();
    const [namePart, ...parameterParts] = needle.split(/(?<=\()/);
    const matches = new Uint8Array(this.count);
    for (let fn = 1; fn < matches.length; fn++) {
      if (!searchTexts[fn].includes(namePart)) continue;
      const full = parameterParts.length
        ? `${module[fn]}!${name[fn]}${signature[fn]}\n${this.describe(fn, false).displayName}`
        : '';
      if (!parameterParts.length || full.toLowerCase().includes(needle)) matches[fn] = 1;
    }
    this.lastSearch = { text, matches };
    return matches;
  }
}

export const methodsOf = memoize(({ functions, lines, sourceFiles = [] }: Dataset) => {
  const places = new Map<number, Place>();
  const names = sourceFiles.map(({ path }) => fileNameOf(path));
  lines?.methods.fn.forEach((fn, row) =>
    places.set(fn, { file: names[lines.methods.file[row]], line: lines.methods.line[row] }),
  );
  return new Methods(functions, { places });
});
