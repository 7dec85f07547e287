import type { Command } from 'commander';

const isBoolean = (word = ''): boolean => /^(true|false)$/i.test(word);

/**
 * PowerShell drops the first `--`, and the launched program's flags would then pass for ours. So the command begins at the
 * first word that belongs to no flag. dotnet-trace's `--flag:false` becomes `--flag=false`.
 */
export function withCommandMark(program: Command, words: string[]): string[] {
  const record = program.commands.find((command) => command.name() === 'record');
  if (!record || words[0] !== 'record') return words;
  const marked = [words[0]];
  for (let index = 1; index < words.length; index++) {
    const word = words[index];
    if (word === '--') return [...marked, ...words.slice(index)];
    if (!word.startsWith('-')) return [...marked, '--', ...words.slice(index)];
    const option = record.options.find(({ long, short }) => word === long || word === short);
    const [next = '', afterNext] = words.slice(index + 1);
    const isMask = word === '--profile-child' && !next.startsWith('-') && (next.includes('*') || afterNext === '--');
    const hasValue = option?.required || isMask || (option?.optional && isBoolean(next));
    marked.push(word.replace(/^(--[a-z-]+):(true|false)$/i, '$1=$2'));
    if (hasValue && index + 1 < words.length) marked.push(words[++index]);
  }
  return marked;
}
