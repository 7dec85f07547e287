import type { Method } from '../contract/schemas/basics.ts';
import { hashOfKey, hashText, keyOfHash } from '../profile/keys.ts';
import { joinName, parameterList, toSourceName, type SourceName } from '../profile/method-names.ts';
import { FunctionKind, type Functions } from '../profile/profile.ts';
import { toCSharpType } from '../profile/type-names.ts';
import { memoize } from './memo.ts';

/** Keys, readable names and search for a function table. Each is worked out when first asked for. */
export class Methods {
  private hashes?: Float64Array;
  private searchTexts?: string[];
  private sortNames?: string[];
  private lastSearch?: { text: string; matches: Uint8Array };
  private readonly sourceNames: (SourceName | undefined)[];

  constructor(readonly functions: Functions) {
    this.sourceNames = new Array<SourceName | undefined>(functions.name.length);
  }

  get count(): number {
    return this.functions.name.length;
  }

  hashOf(fn: number): number {
    return (
      this.hashes?.[fn] ?? hashText(this.functions.module[fn], this.functions.name[fn], this.functions.signature[fn])
    );
  }

  keyOf(fn: number): string {
    return keyOfHash(this.hashOf(fn));
  }

  /** The function with this key, or -1. */
  find(key: string): number {
    if (!key) return -1;
    this.hashes ??= Float64Array.from(this.functions.name, (_, fn) => this.hashOf(fn));
    return this.hashes.indexOf(hashOfKey(key));
  }

  sourceNameOf(fn: number): SourceName {
    const { kind, name } = this.functions;
    if (fn === 0) return { namespace: '', type: '', method: 'All threads', takesParameters: false };
    return (this.sourceNames[fn] ??=
      kind[fn] === FunctionKind.method
        ? toSourceName(name[fn])
        : {
            namespace: '',
            type: '',
            method: kind[fn] === FunctionKind.type ? toCSharpType(name[fn]) : name[fn],
            takesParameters: false,
          });
  }

  labelOf(fn: number): string {
    const { type, method } = this.sourceNameOf(fn);
    return joinName(type, method);
  }

  /** Lower-case labels, as the tables show them. */
  get namesForSorting(): string[] {
    return (this.sortNames ??= this.functions.name.map((_, fn) => this.labelOf(fn).toLowerCase()));
  }

  describe(fn: number, isUser: boolean): Method {
    const { name, signature, module, kind } = this.functions;
    const source = this.sourceNameOf(fn);
    const label = this.labelOf(fn);
    const codeOrigin = isUser ? 'user' : 'framework';
    return {
      key: this.keyOf(fn),
      name: name[fn],
      signature: signature[fn],
      module: module[fn],
      displayName: joinName(source.namespace, label) + parameterList(source, signature[fn]),
      label,
      shortLabel: source.method,
      origin: kind[fn] === FunctionKind.method ? codeOrigin : kind[fn] === FunctionKind.type ? 'type' : 'special',
    };
  }

  /** 1 for each function whose module, recorded name or C# name contains the text, whatever its case. */
  matching(text: string): Uint8Array {
    if (this.lastSearch?.text === text) return this.lastSearch.matches;
    const { name, module, signature } = this.functions;
    const searchTexts = (this.searchTexts ??= name.map((recorded, fn) => {
      const readable = joinName(this.sourceNameOf(fn).namespace, this.labelOf(fn));
      return `${module[fn]}!${recorded}${signature[fn] && '('}${readable === recorded ? '' : `\n${readable}(`}`.toLowerCase();
    }));
    // What follows a parenthesis is compared only for the few names that match so far.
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

export const methodsOf = memoize((functions: Functions) => new Methods(functions));
