import { listRoutes } from '../analysis/views/requests/route-table.ts';
import { durationOf } from '../analysis/views/threads/duration.ts';
import { shareOf } from '../contract/format.ts';
import { findMemoryCauses } from '../diagnosis/causes/leaks.ts';
import { diagnose } from '../diagnosis/diagnose.ts';
import { rank } from '../diagnosis/rank.ts';
import { listMoved, listWaiters } from '../diagnosis/standstill.ts';
import { defineQuery } from './definition.ts';

const mostRoutes = 50;

export const examine = defineQuery({
  name: 'examine',
  description: 'What a capture of dotflame diagnose shows, alone or since the heap after it',
  needs: 'pair',
  run(datasets, query) {
    const [dataset, base] = [datasets[0], datasets.at(1)];
    const { findings, ledger } = diagnose(dataset);
    const routes = dataset.spans && listRoutes(dataset, query, { offset: 0, limit: mostRoutes }).routes;
    return {
      program: dataset.description.program,
      recordedMs: durationOf(dataset),
      findings: base ? rank(dataset, findMemoryCauses(dataset, base, query)) : findings,
      unmeasured: ledger.unmeasured,
      parts: ledger.unit === 'milliseconds' ? ledger.parts : undefined,
      warnings: dataset.warnings.map(({ message }) => message),
      waiters: dataset.stacks && listWaiters(dataset),
      isSampled: dataset.stacks?.source === 'sampler',
      moved: dataset.stacks || dataset.heap ? undefined : listMoved(dataset),
      routes: routes?.map(({ name, count, open, total }) => ({
        name,
        count: count + open,
        meanMs: shareOf(total, count + open),
      })),
    };
  },
});
