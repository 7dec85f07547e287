import type { Command } from 'commander';
import { DotflameError } from '../contract/errors.ts';
import { mergedPath } from '../contract/merged.ts';
import { formatQuery } from '../contract/query.ts';
import { openForQueries } from './ask.ts';
import { caseAsText } from './case-output.ts';
import { addQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { addKeepSensitiveOption, addSymbolsOption } from './source-options.ts';

export function addReportCommand(program: Command): void {
  const command = program
    .command('report')
    .description('print a short Markdown brief, for a pull request or a language model')
    .argument('<snapshot...>', 'several are merged into one profile')
    .option('--json', 'print JSON')
    .action(async (paths: string[], options: { json?: boolean }) => {
      const path = mergedPath(paths);
      const query = queryFromOptions(path, options);
      const ask = await openForQueries(path);
      if (ask('summary', query, {}).description.format === 'case') {
        if (formatQuery({ ...query, snapshot: '' }))
          throw new DotflameError(
            'usage',
            'A case is reported whole: drop the filters, or give them to diagnose or to one of its captures.',
          );
        const result = ask('case', query, {});
        return console.log(options.json ? JSON.stringify(result, null, 2) : caseAsText(result, path));
      }
      refuseUnappliedFilters(ask('overview', query, {}).noticeDetails);
      const { markdown, ...parts } = ask('report', query, {});
      process.stdout.write(options.json ? `${JSON.stringify(parts, null, 2)}\n` : markdown);
    });
  addQueryOptions(addKeepSensitiveOption(addSymbolsOption(command)), 'group');
}
