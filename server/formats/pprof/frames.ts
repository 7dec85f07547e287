import { fileNameOf } from '../../contract/place.ts';
import { parseDatadogName, parsePyroscopeName } from '../../dotnet/agent-names.ts';
import { parsePerfMapName } from '../../dotnet/perf-map-names.ts';
import { FunctionKind, type Dataset } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { parseFunctionName, type FunctionName } from '../text/frame-text.ts';
import { damaged } from '../text/problems.ts';
import { specialFrame, StackBuilder } from '../text/stack-builder.ts';
import type { Tables } from './tables.ts';

interface Frame {
  fn: number;
  /** An index into `places`, or -1 for a function without source. */
  place: number;
}

const toLine = (line: number): number => (line > 0 && line < 2 ** 31 ? line : 0);

/** Gives a profile's locations their meaning, and builds its call tree and its tree of lines. */
export class Frames {
  private readonly stacks = new StackBuilder();
  private readonly byLocation = new Map<number, Frame[]>();
  private readonly fnById = new Map<number, number>();
  private readonly files = new Map<string, number>();
  private readonly methods = new Map<number, { file: number; line: number; endLine: number }>();
  private readonly places: { fn: number; file: number; line: number }[] = [];
  private readonly lineTree = new TreeBuilder();
  /** Numbers the pairs of a node and a place. */
  private readonly lineKeys = new TreeBuilder();
  private readonly lineNodes = [0];
  private frameCount = 0;

  constructor(
    private readonly tables: Tables,
    private readonly isOwnExport: boolean,
  ) {}

  addStack(innermostFirst: number[]): [node: number, lineFrame: number] {
    let [node, lineFrame, depth] = [0, 0, 0];
    for (let index = innermostFirst.length - 1; index >= 0; index--) {
      const frames = this.byLocation.get(innermostFirst[index]) ?? this.readLocation(innermostFirst[index]);
      checkLimit((depth += frames.length), limits.depth);
      for (const { fn, place } of frames) {
        node = this.isOwnExport ? this.stacks.child(node, fn) : this.stacks.childOrSame(node, fn);
        if (place < 0) continue;
        lineFrame = this.lineTree.child(lineFrame, this.lineKeys.child(this.lineKeys.child(0, node), place));
        this.lineNodes[lineFrame] = node;
      }
    }
    checkLimit(this.lineTree.size, limits.sourceFrames);
    checkLimit((this.frameCount += depth), limits.sampledFrames);
    return [node, lineFrame];
  }

  finish(nodeColumns: Int32Array[]): Pick<Dataset, 'functions' | 'tree' | 'lines' | 'sourceFiles'> {
    const node = Int32Array.from(this.lineNodes);
    const stacks = this.stacks.finish(node, ...nodeColumns);
    if (!this.methods.size) return stacks;
    const ofFrames = (name: 'fn' | 'file' | 'line'): Int32Array =>
      node.map((_, frame) => frame && this.places[this.lineKeys.functionOf(this.lineTree.functionOf(frame))][name]);
    const ofMethods = (name: 'file' | 'line' | 'endLine'): Int32Array =>
      Int32Array.from(this.methods.values(), (each) => each[name]);
    const [line, parent] = [ofFrames('line'), node.map((_, frame) => this.lineTree.parentOf(frame))];
    return {
      ...stacks,
      sourceFiles: [...this.files.keys()].map((path) => ({ path, checksum: '' })),
      lines: {
        methods: {
          fn: Int32Array.from(this.methods.keys()),
          file: ofMethods('file'),
          line: ofMethods('line'),
          endLine: ofMethods('endLine'),
        },
        frames: { parent, node, fn: ofFrames('fn'), file: ofFrames('file'), line, lastLine: line },
      },
    };
  }

  /** Outermost first. */
  private readLocation(id: number): Frame[] {
    const { tables } = this;
    const location = tables.locations.get(id);
    if (!location) throw damaged('a sample has a frame that the profile does not list, as when it is truncated');
    const module = fileNameOf(tables.text(tables.mappingFiles.get(location.mapping) ?? 0)).replace(/\.(dll|exe)$/i, '');
    const frames = location.lines.map(({ fn, line }) => this.readFrame(fn, toLine(line), module)).reverse();
    if (!frames.length)
      frames.push({
        fn: this.stacks.addFunction(module ? specialFrame(`[${module}]`) : parseFunctionName('')),
        place: -1,
      });
    this.byLocation.set(id, frames);
    return frames;
  }

  private readFrame(id: number, line: number, module: string): Frame {
    const { tables } = this;
    const listed = tables.functions.get(id);
    if (!listed) throw damaged('a frame has a function that the profile does not list, as when it is truncated');
    const path = tables.text(listed.file);
    const fn =
      this.fnById.get(id) ??
      this.stacks.addFunction(
        this.isOwnExport
          ? parseFunctionName(tables.text(listed.systemName))
          : parseName(tables.text(listed.name) || tables.text(listed.systemName), path, module),
      );
    this.fnById.set(id, fn);
    const startLine = toLine(listed.startLine) || line;
    if (!path || !startLine) return { fn, place: -1 };
    const file = this.files.get(path) ?? this.files.set(path, this.files.size).size - 1;
    const known = this.methods.get(fn) ?? { file, line: startLine, endLine: startLine };
    if (known.file === file)
      this.methods.set(fn, { file, line: Math.min(known.line, startLine), endLine: Math.max(known.endLine, line) });
    return { fn, place: this.places.push({ fn, file, line }) - 1 };
  }
}

function parseName(text: string, file: string, mappedModule: string): FunctionName {
  checkLimit(text.length, limits.nameChars);
  const managed = parseDatadogName(text) ?? parsePerfMapName(text) ?? parsePyroscopeName(text, file);
  if (!managed) {
    const parsed = parseFunctionName(text);
    return parsed.kind === FunctionKind.method ? { ...parsed, module: parsed.module || mappedModule } : parsed;
  }
  if (/^Unknown-(Type|Method)/.test(managed.name)) return parseFunctionName('');
  // Datadog's frames for the runtime's own work have no assembly.
  if (text.startsWith('|') && /^$|^\[native\]/.test(managed.module)) return specialFrame(`[${managed.name}]`);
  return { ...managed, module: managed.module || mappedModule, kind: FunctionKind.method };
}
