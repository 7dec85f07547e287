import type { Command } from 'commander';
import { viewOf } from '../analysis/view.ts';
import { reportOf } from '../export/report.ts';
import { openSnapshot } from './open-snapshot.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';

export function addReportCommand(program: Command): void {
  const command = program
    .command('report')
    .description('print a short Markdown brief, for a pull request or a language model')
    .argument('<snapshot>')
    .action(async (path: string, options: object) => {
      const query = queryFromOptions(path, options);
      const profile = await openSnapshot(path);
      refuseUnappliedFilters(viewOf(profile, query).notices);
      process.stdout.write(reportOf(profile, query));
    });
  addQueryOptions(command);
}
