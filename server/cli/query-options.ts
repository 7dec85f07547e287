import { Option, type Command } from 'commander';
import { findBeside } from '../capture/launch-files.ts';
import { DotflameError } from '../contract/errors.ts';
import type { Notice } from '../contract/notices.ts';
import type { Field } from '../contract/query-fields.ts';
import { filterNames, parseQuery, queryFields, type Query } from '../contract/query.ts';

import { repeated } from './option-values.ts';

function optionFor(name: keyof Query): Option {
  const field: Field<unknown> = queryFields[name];
  const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const description = field.description[0].toLowerCase() + field.description.slice(1);
  if (typeof field.fallback === 'boolean') return new Option(flag, description);
  const option = new Option(
    `${flag} <${field.placeholder ?? name}>`,
    field.repeats ? `${description} (repeatable)` : description,
  );
  if (field.choices) option.choices(field.choices);
  if (field.fallback && !field.repeats) option.default(field.fallback);
  return field.repeats ? option.argParser(repeated) : option;
}

/** A launch has a file for each process, and `--process` leads from one to another. */
function openProcessBeside(command: Command): void {
  const { process: wanted } = command.opts<{ process?: string }>();
  const files = (command.processedArgs as unknown[]).flat().filter((each) => /\.nettrace$/.test(String(each)));
  if (!wanted || !files.length || !files.every((file) => findBeside(String(file), wanted))) return;
  const beside = (given: unknown): unknown =>
    Array.isArray(given) ? given.map(beside) : files.includes(given) ? findBeside(String(given), wanted) : given;
  command.processedArgs = command.processedArgs.map(beside);
  command.setOptionValue('process', '');
}

export function addChosenQueryOptions(command: Command, names: (keyof Query)[]): Command {
  command.optionsGroup('Filters, as in the page:');
  for (const name of names) if (name !== 'snapshot') command.addOption(optionFor(name));
  return command.hook('preAction', openProcessBeside);
}

/** Gives a command the page's filters as flags, with the page's defaults. */
export const addQueryOptions = (command: Command, ...alsoNames: (keyof Query)[]): Command =>
  addChosenQueryOptions(command, [...filterNames, ...alsoNames]);

export function queryFromOptions(snapshot: string, options: object): Query {
  const parameters = new URLSearchParams({ snapshot });
  for (const [name, value] of Object.entries(options)) {
    if (name in queryFields) for (const each of [value].flat()) parameters.append(name, String(each));
  }
  return parseQuery(parameters);
}

/** The page shows a notice for a filter that does not apply. A script would not see one, so here it is an error. */
export function refuseUnappliedFilters(notices: Notice[]): void {
  if (notices.length) throw new DotflameError('usage', `${notices[0].message} Correct or drop that option.`);
}
