import { Option, type Command } from 'commander';
import { basename, dirname, join } from 'node:path';
import { filesOfLaunch, fitsLabel } from '../capture/launch-files.ts';
import { DotflameError } from '../contract/errors.ts';
import type { Notice } from '../contract/notices.ts';
import type { Field } from '../contract/query-fields.ts';
import { filterNames, parseQuery, queryFields, type Query } from '../contract/query.ts';

import { repeated } from './option-values.ts';
import { printable } from './terminal.ts';

const mostNamed = 5;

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
  const files = (command.processedArgs as unknown[])
    .flat()
    .map(String)
    .filter((each) => each.endsWith('.nettrace'));
  const launches = files.map(filesOfLaunch);
  if (!files.length || launches.some(({ length }) => !length)) return;
  if (!wanted || wanted === 'all') {
    const others = launches[0].flatMap(({ name, label }) => (name === basename(files[0]) ? [] : label || name));
    const more = others.length > mostNamed ? ` and ${others.length - mostNamed} more` : '';
    return console.error(
      printable(`note: Its launch also recorded ${others.slice(0, mostNamed).join(', ')}${more}: --process chooses.`),
    );
  }
  // The output's name does not say which process it holds, so there the filter stays to check that.
  const chosen = launches.map((all) => all.find(({ label }) => label && fitsLabel(label, wanted)) ?? all[0]);
  const beside = (given: unknown): unknown =>
    Array.isArray(given)
      ? given.map(beside)
      : typeof given === 'string' && files.includes(given)
        ? join(dirname(given), chosen[files.indexOf(given)].name)
        : given;
  command.processedArgs = command.processedArgs.map(beside);
  if (chosen.every(({ label }) => label && fitsLabel(label, wanted))) command.setOptionValue('process', '');
}

export function addChosenQueryOptions(command: Command, names: (keyof Query)[]): Command {
  command.optionsGroup('Filters, as in the page:');
  for (const name of names) if (name !== 'snapshot') command.addOption(optionFor(name));
  return names.includes('process') ? command.hook('preAction', openProcessBeside) : command;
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
