import { RowsBuilder } from '../../model/builders.ts';
import type { Dataset, Samples } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { parseFunctionName } from '../text/frame-text.ts';
import { NameTable } from '../text/name-table.ts';
import { damaged } from '../text/problems.ts';
import { specialFrame, StackBuilder } from '../text/stack-builder.ts';

export interface Amounts {
  total: number;
  own: number;
  calls: number;
}

/** Its amounts are what has not been given a place in the tree yet. */
interface Reported extends Amounts {
  fn: number;
  placed: Placed[];
  /** How many of its instances enclose the one that is being placed. */
  depth: number;
}

interface Instance extends Amounts {
  of: Reported;
}

/** `room` is the part of its total that is neither its own nor a listed callee's. */
interface Placed {
  node: number;
  of: Reported;
  own: number;
  room: number;
  calls: number;
}

/**
 * Builds a tree whose totals by function are the report's. A call stack has only short names, so an instance lies under
 * another only if that is the one function with that stack, and has the time to spare. All else is marked as unknown.
 */
export class ReportTree {
  private readonly stacks = new StackBuilder();
  private readonly names = new NameTable();
  private readonly paths = new TreeBuilder();
  private readonly instances = new Map<number, Instance[]>();
  private readonly reported: Reported[] = [];
  private readonly namesakes = new Map<string, number>();

  addFunction(fullName: string, amounts: Amounts): void {
    const name = parseFunctionName(fullName);
    const ordinal = (this.namesakes.get(fullName) ?? 0) + 1;
    checkLimit(ordinal, limits.namesakes);
    this.namesakes.set(fullName, ordinal);
    // Without --save-signature, overloads have the same name.
    const fn = this.stacks.addFunction(ordinal > 1 ? { ...name, name: `${name.name} #${ordinal}` } : name);
    this.reported.push({ ...amounts, fn, placed: [], depth: 0 });
  }

  addInstance(callStack: string, amounts: Amounts): void {
    const of = this.reported.at(-1);
    if (!of) throw damaged('a call stack belongs to no function');
    const frames = callStack.split('/');
    checkLimit(frames.length, limits.depth);
    const path = frames.reduce((parent, frame) => this.paths.child(parent, this.names.numberOfText(frame)), 0);
    checkLimit(path, limits.nodes);
    const here = this.instances.get(path) ?? [];
    const same = here.at(-1);
    if (same?.of === of) for (const key of ['total', 'own', 'calls'] as const) same[key] += amounts[key];
    else here.push({ ...amounts, of });
    this.instances.set(path, here);
  }

  finish(hasCalls: boolean): Pick<Dataset, 'functions' | 'tree'> & { rows: Samples; hasUnplaced: boolean } {
    this.placeInstances();
    const builder = new RowsBuilder();
    let unplaced = 0;
    for (const of of this.reported) {
      // Own time that has no stack may lie in recursive calls below the places that are known.
      for (const each of of.placed) {
        const moved = Math.max(0, Math.min(each.room, of.own - of.total));
        [each.room, each.own, of.own] = [each.room - moved, each.own + moved, of.own - moved];
      }
      if (of.total > 0 || of.own > 0 || of.calls > 0) {
        const node = this.stacks.child(this.addUnknown(0, 'callers not in the report'), of.fn);
        of.placed.push({ node, of, own: of.own, room: Math.max(0, of.total - of.own), calls: of.calls });
        unplaced = Math.max(unplaced, of.total);
      }
      for (const { node, own, room, calls } of of.placed) {
        builder.add(0, node, 0, own, Math.min(calls, 2 ** 32 - 1));
        if (room > 0) builder.add(0, this.addUnknown(node, 'callees not in the report'), 0, room);
      }
    }
    const rows = builder.samples(builder.size, { times: false, counts: hasCalls });
    return { ...this.stacks.finish(rows.node), rows, hasUnplaced: unplaced > 1 };
  }

  private addUnknown(parent: number, name: string): number {
    return this.stacks.child(parent, this.stacks.addFunction(specialFrame(name.startsWith('[') ? name : `[${name}]`)));
  }

  private placeInstances(): void {
    const { tree, renumbered } = this.paths.finish();
    const instancesAt = new Map([...this.instances].map(([path, here]) => [renumbered[path], here]));
    const nodes = new Int32Array(tree.fn.length);
    const open: { end: number; caller: Placed }[] = [];
    for (let path = 1; path < nodes.length; path++) {
      for (let last; (last = open.at(-1)) && last.end <= path; open.pop()) last.caller.of.depth--;
      const [parent, here] = [nodes[tree.parent[path]], instancesAt.get(path) ?? []];
      const placed = here.map((instance) => this.place(instance, parent, open.at(-1)?.caller));
      if (placed.length === 1) {
        open.push({ end: tree.end[path], caller: placed[0] });
        placed[0].of.depth++;
        nodes[path] = placed[0].node;
      } else if (tree.end[path] > path + 1) nodes[path] = this.addUnknown(parent, this.names.textOf(tree.fn[path]));
    }
  }

  private place(instance: Instance, parent: number, caller: Placed | undefined): Placed {
    const { of } = instance;
    const isRecursive = of.depth > 0;
    const total = Math.min(instance.total, caller?.room ?? Infinity, isRecursive ? Infinity : of.total);
    const [own, calls] = [Math.min(instance.own, total, of.own), Math.min(instance.calls, of.calls)];
    if (caller) caller.room -= total;
    [of.total, of.own, of.calls] = [of.total - (isRecursive ? 0 : total), of.own - own, of.calls - calls];
    const placed = { node: this.stacks.child(parent, of.fn), of, own, room: total - own, calls };
    of.placed.push(placed);
    return placed;
  }
}
