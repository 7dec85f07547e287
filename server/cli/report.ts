import type { Command } from 'commander';
import { openForQueries } from './ask.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';

export function addReportCommand(program: Command): void {
  const command = program
    .command('report')
    .description('print a short Markdown brief, for a pull request or a language model')
    .argument('<snapshot>')
    .action(async (path: string, options: object) => {
      const query = queryFromOptions(path, options);
      const ask = await openForQueries(path);
      refuseUnappliedFilters(ask('overview', query, {}).noticeDetails);
      process.stdout.write(ask('report', query, {}).markdown);
    });
  addQueryOptions(command);
}
