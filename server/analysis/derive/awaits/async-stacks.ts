import { isTaskMachinery, runsTask, unattributedFrame } from '../../../dotnet/awaited.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { isStateMachine } from '../../../dotnet/method-names.ts';
import { withRoomFor } from '../../../model/builders.ts';
import { FunctionKind, type Dataset, type Functions } from '../../../model/dataset.ts';
import { AwaitKind, none, type Awaits, type Resumes } from '../../../model/spans.ts';
import { TreeBuilder } from '../../../model/tree-builder.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { countUpTo, Groups } from '../../support/groups.ts';
import { LineJoinBuilder } from './line-joins.ts';

/** Continuations run inside one another, so the step that a thread is in need not be the last that it began. */
const mostNestedSteps = 32;
/** A task that starts the next would otherwise make a stack as deep as the recording is long. */
const deepestJoin = 1000;

/** Puts the work after an await under the methods that awaited. It builds a new tree, of only the stacks that are used. */
export class AsyncStacks {
  readonly builder = new TreeBuilder();
  readonly functions: Functions;
  /** By await: the node of the frame that awaits or schedules. */
  readonly awaitNodes: Int32Array;
  readonly lineJoins: LineJoinBuilder;
  /** By await. */
  readonly awaitLineJoins: Int32Array;
  /** Of the stack that `join` was last given. */
  lineJoin = 0;
  /** By await: the sampled time in which what it awaited was on a thread. */
  readonly workedMs: Float64Array;
  /** By recorded node: the innermost frame that took a step, and the first frame of the code that it ran; else 0. */
  private readonly stepper: Int32Array;
  private readonly resumed: Int32Array;
  private readonly roles: Uint32Array;
  private readonly isBody: boolean[];
  private readonly resumesByThread: Int32Array[];
  /** By thread: how many of its resumes lay before the time that was last asked for. Times mostly come in order. */
  private readonly passed: Int32Array;
  private readonly grafts = new Map<number, Map<number, number>>();
  private readonly specials = new Map<string, number>();
  private readonly copies: Int32Array;
  private depths = new Int32Array(1024);

  constructor(
    private readonly dataset: Dataset,
    private readonly awaits: Awaits,
    private readonly resumes: Resumes,
    /** By await. */
    private readonly requests: Int32Array,
  ) {
    const { functions, tree, threads } = dataset;
    this.functions = structuredClone(functions);
    this.roles = classifyFrames(dataset);
    this.isBody = functions.name.map(isStateMachine);
    this.copies = new Int32Array(tree.fn.length);
    this.stepper = new Int32Array(tree.fn.length);
    this.resumed = new Int32Array(tree.fn.length);
    const groups = new Groups(resumes.thread, threads.length);
    this.resumesByThread = threads.map((_, thread) => groups.of(thread));
    this.passed = new Int32Array(threads.length);
    const isMachinery = functions.name.map((name, fn) => isTaskMachinery(name) && !this.isBody[fn]);
    const awaiter = this.findSteps(isMachinery);

    this.workedMs = new Float64Array(awaits.node.length);
    this.awaitNodes = new Int32Array(awaits.node.length);
    this.lineJoins = new LineJoinBuilder(dataset.lines?.frames);
    this.awaitLineJoins = new Int32Array(awaits.node.length);
    for (let row = 0; row < awaits.node.length; row++) {
      this.awaitNodes[row] = this.join(
        awaiter[awaits.node[row]],
        awaits.thread[row],
        awaits.startMs[row],
        requests[row],
      );
      this.awaitLineJoins[row] = this.lineJoin;
    }
  }

  /** Whether a stack is that of a step after an await, or of a task. */
  isResumed(node: number): boolean {
    return this.resumed[node] > 0;
  }

  /** The new node of a recorded stack as it is. */
  copy(node: number): number {
    const { parent, fn } = this.dataset.tree;
    if (node === 0 || this.copies[node]) return this.copies[node];
    const missing: number[] = [];
    for (let each = node; each > 0 && !this.copies[each]; each = parent[each]) missing.push(each);
    for (const each of missing.reverse()) this.copies[each] = this.child(this.copies[parent[each]], fn[each]);
    return this.copies[node];
  }

  /** The new node of a stack that a thread had at that time, under the methods that awaited it. */
  join(node: number, thread: number, timeMs: number, request: number, sampleMs = 0): number {
    const first = this.resumed[node];
    this.lineJoin = first && this.lineJoins.add(first);
    if (!first) return this.copy(node);
    const { fn } = this.dataset.tree;
    if (this.roles[fn[first]] & Role.servesRequests) return this.graft(0, first, node);
    const { origin, goesOn } = this.findOrigin(first, thread, timeMs, request, sampleMs) ?? { origin: none };
    const awaitNode = origin === none ? 0 : this.awaitNodes[origin];
    const caller = goesOn ? this.builder.parentOf(awaitNode) : awaitNode;
    if (!awaitNode || this.depths[caller] >= deepestJoin)
      return this.graft(this.special(0, unattributedFrame), first, node);
    const resumedFn = goesOn ? fn[first] : 0;
    this.lineJoin = this.lineJoins.add(first, this.awaits.lineFrame[origin], this.awaitLineJoins[origin], resumedFn);
    return this.graft(caller, first, node);
  }

  /** The child of a node for a frame that is no method. */
  special(parent: number, name: string): number {
    let fn = this.specials.get(name);
    if (fn === undefined) {
      const { functions } = this;
      this.specials.set(name, (fn = functions.name.push(name) - 1));
      functions.module.push('');
      functions.signature.push('');
      functions.kind.push(name === unattributedFrame ? FunctionKind.special : FunctionKind.awaited);
    }
    return this.child(parent, fn);
  }

  depthOf(node: number): number {
    return this.depths[node];
  }

  /** Returns, by node, the nearest frame that is not the machinery of tasks. */
  private findSteps(isMachinery: boolean[]): Int32Array {
    const { parent, fn } = this.dataset.tree;
    const { roles, stepper, resumed } = this;
    const runsAnyCode = this.functions.name.map(runsTask);
    const awaiter = new Int32Array(fn.length);
    for (let node = 1; node < fn.length; node++) {
      const [own, above] = [fn[node], parent[node]];
      const isCode = !isMachinery[own] && !(roles[own] & (Role.plumbing | Role.opaque));
      stepper[node] = roles[own] & Role.takesStep ? node : stepper[above];
      // Before its method goes on, a step also restores the context and writes events.
      const isFirst = isCode && stepper[node] > awaiter[above] && (this.isBody[own] || runsAnyCode[fn[stepper[node]]]);
      resumed[node] = isFirst ? node : resumed[above];
      awaiter[node] = isCode ? node : awaiter[above];
    }
    return awaiter;
  }

  /**
   * The await that a resumed frame belongs to, and whether the frame is the awaiting method that goes on, or what it
   * awaited. Only an event on its thread that fits the frame is evidence.
   */
  private findOrigin(
    first: number,
    thread: number,
    timeMs: number,
    request: number,
    sampleMs: number,
  ): { origin: number; goesOn?: boolean } | undefined {
    const { resumes, awaits, awaitNodes, builder, stepper } = this;
    const { fn } = this.dataset.tree;
    const rows = this.resumesByThread[thread];
    const latest = (this.passed[thread] = countUpTo(rows, resumes.timeMs, timeMs, this.passed[thread])) - 1;
    for (let index = latest; index >= 0 && index > latest - mostNestedSteps; index--) {
      const origin = resumes.await[rows[index]];
      const node = resumes.node[rows[index]];
      if (node) {
        if (!this.isSameStep(stepper[node], stepper[first])) continue;
        if (origin === none) return undefined;
        if (awaits.kind[origin] === AwaitKind.leaf) this.workedMs[origin] += sampleMs;
        return { origin };
      } else if (origin !== none && awaitNodes[origin] && builder.functionOf(awaitNodes[origin]) === fn[first]) {
        const isOthers = request !== none && this.requests[origin] !== none && this.requests[origin] !== request;
        return isOthers || awaits.kind[origin] === AwaitKind.queued ? undefined : { origin, goesOn: true };
      }
    }
    return undefined;
  }

  /** Stacks that lost their outer frames to the cap begin at different depths, so the frames nearby must do. */
  private isSameStep(one: number, other: number): boolean {
    const { parent, fn } = this.dataset.tree;
    for (let left = mostNestedSteps; left > 0 && one !== other && one > 0 && other > 0; left--) {
      if (fn[one] !== fn[other]) return false;
      [one, other] = [parent[one], parent[other]];
      if (one === 0 || other === 0) return true;
    }
    return one > 0 && other > 0;
  }

  /** Puts the recorded frames from `first` down to `node` under a new node. */
  private graft(caller: number, first: number, node: number): number {
    const known = this.grafts.get(caller) ?? (this.grafts.set(caller, new Map()).get(caller) as Map<number, number>);
    let grafted = known.get(node);
    if (grafted === undefined) {
      const { parent, fn } = this.dataset.tree;
      const frames: number[] = [];
      for (let each = node; each >= first; each = parent[each]) frames.push(fn[each]);
      grafted = frames.reduceRight((above, own) => this.child(above, own), caller);
      known.set(node, grafted);
    }
    return grafted;
  }

  child(parent: number, fn: number): number {
    const node = this.builder.child(parent, fn);
    this.depths = withRoomFor(this.depths, node);
    this.depths[node] = this.depths[parent] + 1;
    return node;
  }
}
