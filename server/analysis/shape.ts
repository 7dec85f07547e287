import { keyOfQuery, shapeNames, type MetricName, type Query } from '../contract/query.ts';
import { isStateMachine } from '../profile/method-names.ts';
import { FunctionKind, type Profile, type Tree } from '../profile/profile.ts';
import { TreeBuilder } from '../profile/tree-builder.ts';
import { cutStacksOf } from './cut-stacks.ts';
import { Role, rolesOf } from './frame-rules.ts';
import { recentResults } from './memo.ts';
import { methodsOf } from './methods.ts';
import { userCodeOf } from './user-code.ts';

/** A profile's tree as the views show it. It depends on no weights, so choosing threads or a range reuses it. */
export interface Shape {
  tree: Tree;
  /** For each recorded node, where its samples go, or -1 for nowhere. Absent when the tree is the recorded one. */
  nodeMap?: Int32Array;
  notices: string[];
}

/** What to do with each function. */
interface Plan {
  isDropped: Uint8Array;
  isFocus?: Uint8Array;
  /** The same number above 0 for the functions of one folded assembly. */
  foldGroup?: Int32Array;
  /** Where an async method that has finished hands its thread to the one that awaited it. */
  startsContinuation: Uint8Array;
  /** Whether `starter` is the stub that the compiler leaves in place of the async method `fn`, reached through `via`. */
  isStarterOf(starter: number, via: number, fn: number): boolean;
  collapsesRecursion: boolean;
  notices: string[];
}

function planOf(profile: Profile, query: Query, metric: MetricName): Plan {
  const methods = methodsOf(profile);
  const { kind, module, name } = methods.functions;
  const roles = rolesOf(profile);
  const isUser = userCodeOf(profile, query);
  const plumbing = metric === 'exceptions' ? Role.plumbing | Role.throws : Role.plumbing;
  const foldedRoles = (query.showPlumbing ? 0 : plumbing) | (query.showGcPolls ? 0 : Role.gcPoll);
  const isDropped = isUser.map((own, fn) => {
    if (kind[fn] === FunctionKind.type) return Number(!query.types);
    return Number(!own && (query.justMyCode || (roles[fn] & foldedRoles) !== 0));
  });

  const notices: string[] = [];
  const named = (keyOrName: string): number[] => {
    const found = methods.resolve(keyOrName);
    if (!found.length) notices.push(`This snapshot has no method "${keyOrName}".`);
    return found;
  };
  for (const fn of query.hide.flatMap(named)) isDropped[fn] = 1;
  const startsContinuation = Uint8Array.from(roles, (role) =>
    Number(!query.showPlumbing && (role & Role.continues) !== 0),
  );
  const isStarterOf: Plan['isStarterOf'] = (starter, via, fn) =>
    (roles[via] & foldedRoles & Role.plumbing) !== 0 &&
    isStateMachine(name[fn]) &&
    !isStateMachine(name[starter]) &&
    methods.labelOf(starter) === methods.labelOf(fn);
  const collapsesRecursion = query.collapseRecursion;
  const plan: Plan = { isDropped, startsContinuation, isStarterOf, collapsesRecursion, notices };
  if (query.focus) {
    plan.isFocus = new Uint8Array(methods.count);
    for (const fn of named(query.focus)) [plan.isFocus[fn], isDropped[fn]] = [1, 0];
  }
  if (query.fold.length) {
    const folded = query.fold.map((each) => each.toLowerCase());
    const foldGroup = (plan.foldGroup = Int32Array.from(module, (each) => folded.indexOf(each.toLowerCase()) + 1));
    for (const missing of query.fold.filter((_, index) => !foldGroup.includes(index + 1)))
      notices.push(`This snapshot has no assembly "${missing}".`);
  }
  return plan;
}

function reshape(profile: Profile, plan: Plan): Shape {
  const { isDropped, isFocus, foldGroup, startsContinuation, isStarterOf, collapsesRecursion, notices } = plan;
  const { parent, fn, end } = profile.tree;
  const isCut = cutStacksOf(profile);
  if (!isCut && !isFocus && !foldGroup && !collapsesRecursion && !isDropped.includes(1))
    return { tree: profile.tree, notices };

  const { synthetic, functions } = methodsOf(profile);
  const builder = new TreeBuilder(fn.length + 2);
  const cutRoot = builder.child(0, synthetic.cutStacks);
  const onlyFolded = builder.child(0, synthetic.folded);
  const enclosedUntil = new Int32Array(collapsesRecursion ? isDropped.length : 0);
  const nodeMap = new Int32Array(fn.length);
  nodeMap[0] = isFocus ? -1 : 0;

  for (let node = 1; node < fn.length; node++) {
    const own = fn[node];
    let above = parent[node] === 0 && !isFocus && isCut?.[node] ? cutRoot : nodeMap[parent[node]];
    // The awaiter is no callee of the method that it awaited, so it starts a stack, as it would on a thread of its own.
    if (startsContinuation[own] && above > 0 && isStateMachine(functions.name[builder.functionOf(above)]))
      above = nodeMap[0];
    if (above < 0 && isFocus?.[own]) above = 0;
    nodeMap[node] = above;
    if (above < 0 || isDropped[own] || (foldGroup?.[own] && foldGroup[own] === foldGroup[builder.functionOf(above)]))
      continue;

    // An async method's first step runs inside its stub and the later ones do not. Without the stub they are one frame.
    const caller = builder.functionOf(above);
    if (above > 0 && isStarterOf(caller, fn[parent[node]], own) && !(isFocus?.[caller] && !isFocus[own]))
      above = builder.parentOf(above);

    let outer = 0;
    if (collapsesRecursion) {
      if (node < enclosedUntil[own]) outer = above;
      else enclosedUntil[own] = end[node];
      while (outer > 0 && builder.functionOf(outer) !== own) outer = builder.parentOf(outer);
    }
    nodeMap[node] = outer || builder.child(above, own);
  }

  const { tree, renumbered } = builder.finish();
  for (let node = 1; node < fn.length; node++) {
    if (nodeMap[node] >= 0) nodeMap[node] = renumbered[nodeMap[node] || onlyFolded];
  }
  return { tree, nodeMap, notices };
}

const recentShapes = recentResults<Profile, Shape>(2);

export function shapeOf(profile: Profile, query: Query, metric: MetricName): Shape {
  const key = `${keyOfQuery(query, shapeNames)} ${metric === 'exceptions'}`;
  return recentShapes(profile, key, () => reshape(profile, planOf(profile, query, metric)));
}
