import type { Query } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import { joinName, type SourceName } from '../../../dotnet/method-names.ts';
import { FunctionKind, hasOwner, type Functions } from '../../../model/dataset.ts';
import { describeMethod, type Naming } from '../filters/filtered-profile.ts';
import { recentResults } from '../../support/memo.ts';
import { Methods } from './methods.ts';

/** The rows of a hotspot table: the methods themselves, or groups that stand in for them. */
export interface Groups extends Naming {
  /** For each function, its group. Absent when the rows are methods. */
  groupOf?: Int32Array;
}

function buildGroups({ methods, isUser }: Naming, by: Exclude<Query['group'], 'method'>): Groups {
  const groups: Functions = { name: [], module: [], signature: [], kind: [] };
  const sourceNames: (SourceName | undefined)[] = [];
  const isGroupUser: number[] = [];
  const positions = new Map<string, number>();
  const groupOf = Int32Array.from(methods.functions.kind, (kind, fn) => {
    const source = methods.sourceNameOf(fn);
    const module = methods.functions.module[fn];
    const isMethod = hasOwner(kind);
    const type = kind === FunctionKind.object ? source.method.replace(/(?<=\w)<.*>/, '<…>') : source.type;
    const label = { type, namespace: source.namespace, assembly: module }[by] || `(no ${by})`;
    const namespace = by === 'type' ? source.namespace : '';
    const name = isMethod ? joinName(namespace, label) : methods.functions.name[fn];

    // A namespace is one row even where it spans assemblies.
    const identity = `${kind} ${name} ${by === 'namespace' ? '' : module}`;
    const group = positions.get(identity) ?? groups.name.push(name) - 1;
    if (!positions.has(identity)) {
      positions.set(identity, group);
      groups.module.push(by === 'namespace' ? '' : module);
      groups.signature.push('');
      groups.kind.push(kind);
      sourceNames.push(isMethod ? { namespace, type: '', method: label, takesParameters: false } : undefined);
    }
    isGroupUser[group] ||= isUser[fn];
    return group;
  });
  return { methods: new Methods(groups, { sourceNames }), isUser: Uint8Array.from(isGroupUser), groupOf };
}

const recentGroups = recentResults<Uint8Array, Groups>(3);

export function groupMethods(profile: Naming, by: Query['group']): Groups {
  return by === 'method'
    ? { methods: profile.methods, isUser: profile.isUser, isUnknown: profile.isUnknown }
    : recentGroups(profile.isUser, by, () => buildGroups(profile, by));
}

/** The selected method, or all methods of the selected group. */
export function selectedFunctions(profile: Naming, { selected, group }: Query): number[] {
  const method = profile.methods.find(selected);
  if (method >= 0 || !selected) return selected ? [method] : [];
  const { methods, groupOf } = groupMethods(profile, group);
  const found = methods.find(selected);
  return groupOf ? [...groupOf.keys()].filter((fn) => groupOf[fn] === found) : [];
}

/** The selected method, or the row of the selected group. */
export function describeSelected(naming: Naming, { selected, group }: Query): Method | undefined {
  if (!selected) return undefined;
  const [fn] = naming.methods.resolve(selected);
  if (fn !== undefined) return describeMethod(naming, fn);
  const groups = groupMethods(naming, group);
  const found = groups.methods.find(selected);
  return found < 0 ? undefined : { ...describeMethod(groups, found), isGroup: true };
}
