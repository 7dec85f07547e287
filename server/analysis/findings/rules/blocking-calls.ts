import { formatMs } from '../../../contract/format.ts';
import type { Finding } from '../../../contract/schemas/insights.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { FunctionKind } from '../../../model/dataset.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { Context, knownWait } from '../../derive/states/stack-context.ts';
import { blameRows, weightOf } from '../blame.ts';
import { comparedWithWork, servesWork, weighWait, type Evidence, type Ranked, type Rule } from '../evidence.ts';
import { rankWait } from '../routes.ts';
import { findStuckThreads } from './stuck-threads.ts';

interface CallKind {
  role: number;
  kind: Finding['kind'];
  heading: string;
  waitsFor: string;
  advice: string;
  /** It is an answer to the program's own question, so it can never be a consumer waiting for work. */
  isReply?: boolean;
}

const asyncAdvice = (example: string): string =>
  `Await the asynchronous form, such as ${example}, so that the thread is free meanwhile.`;

/** The first that a stack has decides, so the outer layers come first. */
const callKinds: CallKind[] = [
  {
    role: Role.database,
    kind: 'blocking-io',
    heading: 'Blocking I/O',
    waitsFor: 'a synchronous SQL or database call',
    advice: asyncAdvice('ExecuteReaderAsync or ToListAsync'),
    isReply: true,
  },
  {
    role: Role.http,
    kind: 'blocking-io',
    heading: 'Blocking I/O',
    waitsFor: 'a synchronous HTTP call',
    advice: asyncAdvice('SendAsync'),
    isReply: true,
  },
  {
    role: Role.network,
    kind: 'blocking-io',
    heading: 'Blocking I/O',
    waitsFor: 'the network',
    advice: asyncAdvice('ReadAsync'),
  },
  {
    role: Role.file,
    kind: 'blocking-io',
    heading: 'Blocking I/O',
    waitsFor: 'a file or pipe',
    advice: 'Read, write or flush less often, or await the asynchronous form.',
  },
  {
    role: Role.sleeps,
    kind: 'blocking-call',
    heading: 'Sleeping on the job',
    waitsFor: 'Thread.Sleep',
    advice: 'Use await Task.Delay, so that the thread is free meanwhile.',
  },
];
const otherWait: CallKind = { role: 0, kind: 'blocking-call', heading: 'Blocking call', waitsFor: '', advice: '' };

/** A program's first reads and connections take about this long. */
const leastWaitMs = 300;

/** Other rules explain these. */
const otherRulesRoles = Role.takesLock | Role.spins | Role.logs | Role.profiles | Role.buildsCode | Role.buildsRegex;

function kindOfRow(evidence: Evidence, row: number): CallKind | undefined {
  const { rows, owners, contexts, dataset } = evidence;
  const node = rows.node[row];
  const roles = owners.roles[node];
  const kind = callKinds.find(({ role }) => roles & role);
  if (contexts[node] & Context.mayWaitForWork || roles & otherRulesRoles) return undefined;
  if (kind?.isReply && (owners.method[node] || servesWork(evidence, row))) return kind;
  // On a thread of its own, a read may be a consumer's. A write or a flush cannot be.
  if (!servesWork(evidence, row)) return kind && roles & Role.writes && owners.method[node] ? kind : undefined;
  const isUnnamed = dataset.functions.kind[dataset.tree.fn[owners.leaf[node]]] === FunctionKind.unnamed;
  return (
    kind ??
    (owners.method[node] && !isUnnamed && !(roles & Role.waitsForTask) && contexts[node] & knownWait
      ? otherWait
      : undefined)
  );
}

/** The outermost frame of the call, for a wait whose caller left no frame. */
function findCallee({ dataset, rows }: Evidence, some: number[], role: number): number {
  const { parent, fn } = dataset.tree;
  const roles = classifyFrames(dataset);
  let callee = 0;
  const heaviest = some.reduce((best, row) => (rows.weight[row] > rows.weight[best] ? row : best));
  for (let node = rows.node[heaviest]; node > 0; node = parent[node]) if (roles[fn[node]] & role) callee = fn[node];
  return callee;
}

function describeCall(evidence: Evidence, call: CallKind, some: number[]): Ranked | undefined {
  const { methods } = evidence.running;
  const culprit = blameRows(evidence, some);
  const inlined = some.filter((row) => !evidence.owners.method[evidence.rows.node[row]]);
  const isInlined = !!call.isReply && weightOf(evidence, inlined) > (culprit?.value ?? 0);
  const waitMs = isInlined ? weightOf(evidence, inlined) : (culprit?.value ?? 0);
  const share = weighWait(evidence, waitMs);
  if (!share || waitMs < Math.max(leastWaitMs, evidence.durationMs / 3)) return undefined;
  const fn = isInlined || !culprit ? findCallee(evidence, inlined, call.role) : culprit.fn;
  const who = isInlined ? `${methods.labelOf(fn)}, called by a handler that the JIT inlined,` : methods.labelOf(fn);
  return {
    kind: call.kind,
    title: `${call.heading}: ${who} is blocked for ${formatMs(waitMs)}${call.waitsFor && ` on ${call.waitsFor}`}${comparedWithWork(evidence)}`,
    advice: isInlined ? `Search your handlers for that call. ${call.advice}` : call.advice,
    subject: fn,
    link: { state: 'blocked', [isInlined ? 'selected' : 'focus']: methods.keyOf(fn) },
    severity: rankWait(evidence, waitMs, share),
  };
}

export const blockingCalls: Rule = (evidence) => {
  const stuck = findStuckThreads(evidence);
  const rowsByKind = new Map<CallKind, number[]>();
  for (const row of evidence.blockedRows) {
    const kind =
      stuck.has(evidence.rows.thread[row]) &&
      !(evidence.owners.roles[evidence.rows.node[row]] & (Role.database | Role.http | Role.writes))
        ? undefined
        : kindOfRow(evidence, row);
    if (kind) (rowsByKind.get(kind) ?? (rowsByKind.set(kind, []).get(kind) as number[])).push(row);
  }
  return [...rowsByKind].flatMap(([kind, some]) => describeCall(evidence, kind, some) ?? []);
};
