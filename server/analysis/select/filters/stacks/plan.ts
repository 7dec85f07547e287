import { notice, type Notice } from '../../../../contract/notices.ts';
import type { Query } from '../../../../contract/query.ts';
import type { MetricInfo } from '../../../../contract/schemas/basics.ts';
import type { Dataset } from '../../../../model/dataset.ts';
import type { TreeBuilder } from '../../../../model/tree-builder.ts';
import { methodsOf, type Methods } from '../../methods/methods.ts';
import { classifyFrames } from '../../methods/roles.ts';
import { markUserCode } from '../../methods/user-code.ts';

/** Where samples go that count for nothing. */
export const nowhere = -1;

/** One recorded frame on its way into the new tree. Hooks change `caller` and `isMerged`. */
export interface Placement {
  readonly builder: TreeBuilder;
  /** In the recorded tree. */
  node: number;
  fn: number;
  /** The node of the new tree that it goes under. */
  caller: number;
  /** The frame becomes part of `caller` instead of a child of it. */
  isMerged: boolean;
}

/** `run` is called only for frames whose function is marked with 1, so other frames cost nothing. */
export interface Hook {
  functions: Uint8Array;
  run(frame: Placement): void;
}

/** Adds to the plan what one filter, or one default fold, does to stacks. */
export type StackTransform = (plan: Plan, query: Query) => void;

export const noSuchMethod = (method: string): Notice =>
  notice('no-method', `This snapshot has no method "${method}".`, { method });

/** What all transforms ask for, gathered so that one pass over the tree does it. */
export class Plan {
  readonly methods: Methods;
  readonly roles: Uint32Array;
  readonly isUser: Uint8Array;
  /** By function: its frames are taken out, and their own weight goes to their caller. */
  readonly isDropped: Uint8Array;
  /** By function: its frames stay, whatever other transforms ask. */
  readonly isPinned: Uint8Array;
  /** Where stacks begin: at the root, or `nowhere` until a hook says otherwise. */
  start = 0;
  /** These run first, also for frames that are dropped or go nowhere. */
  readonly beforeDropping: Hook[] = [];
  /** These run for the frames that are left, until one merges the frame. */
  readonly afterDropping: Hook[] = [];
  /** By function: where all frames of a stack are dropped, the outermost of these says what the stack was. */
  namesEmptyStack?: Uint8Array;
  readonly notices: Notice[] = [];

  constructor(
    readonly dataset: Dataset,
    readonly metric: MetricInfo,
    query: Query,
  ) {
    this.methods = methodsOf(dataset);
    this.roles = classifyFrames(dataset);
    this.isUser = markUserCode(dataset, query);
    this.isDropped = new Uint8Array(this.methods.count);
    this.isPinned = new Uint8Array(this.methods.count);
  }

  mark(test: (fn: number) => boolean): Uint8Array {
    const marks = new Uint8Array(this.methods.count);
    for (let fn = 0; fn < marks.length; fn++) if (test(fn)) marks[fn] = 1;
    return marks;
  }

  drop(test: (fn: number) => boolean): void {
    const { isDropped } = this;
    for (let fn = 0; fn < isDropped.length; fn++) if (test(fn)) isDropped[fn] = 1;
  }

  /** Drops the framework's frames that have any of these roles. */
  dropRoles(roles: number): void {
    this.drop((fn) => (this.roles[fn] & roles) !== 0 && !this.isUser[fn]);
  }

  /** The functions that a key or name means. If there are none, that is a notice. */
  resolve(keyOrName: string): number[] {
    const found = this.methods.resolve(keyOrName);
    if (!found.length) this.notices.push(noSuchMethod(keyOrName));
    return found;
  }
}
