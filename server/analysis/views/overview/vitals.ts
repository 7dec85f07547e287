import { computeVitals, type Vitals } from '../../../dotnet/vitals.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';

export const vitalsOf = memoize(({ runtime }: Dataset): Vitals => computeVitals(runtime?.counters ?? []));
