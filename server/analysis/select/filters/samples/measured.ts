import { notice } from '../../../../contract/notices.ts';
import type { SampleTransform } from './restriction.ts';

export const keepMeasuredIterations: SampleTransform = ({ measuredMs }, _, { measured }) => {
  if (!measured) return {};
  return measuredMs?.length
    ? { windows: measuredMs.map(([start, end]) => [start, end]) }
    : { notices: [notice('no-iterations', 'This snapshot has no BenchmarkDotNet iterations.')] };
};
