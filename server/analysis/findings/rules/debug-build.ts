import { formatShare, shareOf } from '../../../contract/format.ts';
import { chargeToUserCode } from '../blame.ts';
import type { Rule } from '../evidence.ts';

export const debugBuild: Rule = ({ dataset, running }) => {
  const debugModules = new Set(dataset.description.debugModules);
  if (!debugModules.size) return undefined;
  const { module } = running.methods.functions;
  const charged = new Map<string, number>();
  chargeToUserCode(running).forEach((value, fn) => {
    if (debugModules.has(module[fn]) && running.isUser[fn])
      charged.set(module[fn], (charged.get(module[fn]) ?? 0) + value);
  });
  const [name, value] = [...charged].sort((a, b) => b[1] - a[1])[0] ?? ['', 0];
  const share = shareOf(value, running.inclusive[0]);
  if (share < 0.05) return undefined;
  return {
    kind: 'debug-build',
    title: `${name} is a Debug build, and with the framework code that it calls takes ${formatShare(share)} of the running time`,
    advice: 'The JIT does not optimise it: record a Release build before you tune.',
    link: { justMyCode: true, group: 'assembly' },
    severity: 0.1,
  };
};
