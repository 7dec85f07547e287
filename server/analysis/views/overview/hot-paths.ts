import type { Report } from '../../../contract/schemas/report.ts';
import type { FilteredProfile } from '../../select/filters/filtered-profile.ts';
import { TopDownBranch, widestFirst, type Branch } from '../../select/tree/branch.ts';
import { hotChildOf } from '../../select/tree/call-tree.ts';

const limits = { paths: 3, framesOfPath: 12 };

/** The hot path from the top, then from the widest branches that it passed by. */
export function findHotPaths(profile: FilteredProfile, top: Branch = new TopDownBranch(profile)): Report['hotPaths'] {
  const total = top.inclusive;
  const starts = top.children().map((branch): { branch: Branch; above: Branch[] } => ({ branch, above: [] }));
  const paths: Report['hotPaths'] = [];
  while (paths.length < limits.paths) {
    const start = starts.sort((a, b) => widestFirst(b.branch, a.branch)).pop();
    if (!start || start.branch.inclusive < total * 0.05) break;
    const path = [...start.above];
    for (let branch: Branch | undefined = start.branch; branch;) {
      path.push(branch);
      const children: Branch[] = branch.children().sort(widestFirst);
      branch = hotChildOf(branch, children);
      for (const other of branch ? children.slice(1, limits.paths) : []) {
        if (other.inclusive >= total * 0.05) starts.push({ branch: other, above: [...path] });
      }
    }
    const frames = path.slice(-limits.framesOfPath).map(({ fn }) => profile.methods.labelOf(fn));
    paths.push({ share: path[path.length - 1].inclusive / total, skipped: path.length - frames.length, frames });
  }
  return paths.sort((a, b) => b.share - a.share);
}
