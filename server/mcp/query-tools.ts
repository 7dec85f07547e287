import { isAbsolute } from 'node:path';
import { DotflameError } from '../contract/errors.ts';
import { filterCaveats } from '../contract/filters.ts';
import { splitMerged } from '../contract/merged.ts';
import type { Notice } from '../contract/notices.ts';
import { formatPlace } from '../contract/place.ts';
import type { Field } from '../contract/query-fields.ts';
import { formatQuery, parseQuery, queryFields, type Query } from '../contract/query.ts';
import type { Engine } from '../engine/engine.ts';
import { findSubjects, needsBase } from '../engine/subjects.ts';
import type { SnapshotFolder } from '../library/folder.ts';
import { foldersOf } from '../platform/source-settings.ts';
import type { QueryDefinition, Tool } from '../queries/definition.ts';
import { queryDefinitions, type QueryName } from '../queries/run.ts';
import { defaultPage, pageArguments, type Arguments, type ToolOffer } from './answers.ts';
import { compact } from './compact.ts';

export interface Workspace {
  folder: SnapshotFolder;
  engine: Engine;
  /** Where the page of that folder is. */
  pageUrl: string;
}

const subjectOf = ({ requires }: Tool<unknown>): string => (requires?.has === 'hasHeap' ? 'type' : 'method');

function schemaOf(name: keyof Query): object {
  const { description, fallback, repeats, choices }: Field<unknown> = queryFields[name];
  if (typeof fallback === 'boolean') return { type: 'boolean', description };
  return repeats
    ? { type: 'array', items: { type: 'string' }, description }
    : { type: 'string', enum: choices, description };
}

function queryFrom({ takes, opens }: Tool<unknown>, given: Arguments): Query {
  const parameters = new URLSearchParams(formatQuery(opens ?? {}));
  for (const name of takes) for (const value of [given[name] ?? []].flat()) parameters.append(name, String(value));
  return parseQuery(parameters);
}

async function answer(
  { folder, engine, pageUrl }: Workspace,
  { name, needs, parameters = {} }: QueryDefinition<QueryName>,
  tool: Tool<unknown>,
  given: Arguments,
  signal: AbortSignal,
): Promise<object | string> {
  const query = queryFrom(tool, given);
  if ([query.base, query.snapshot].flatMap(splitMerged).some(isAbsolute))
    throw new DotflameError('usage', 'Name a snapshot by its path inside the folder, as list_snapshots gives it.');
  const [snapshots, { base }] = await findSubjects(folder, needs, query);
  const paths = snapshots.map(({ path }) => path);
  const warnings = filterCaveats(query);
  for (const [index, snapshot] of snapshots.entries()) {
    const summary = await engine.run('summary', [snapshot], { ...query, snapshot: paths[index] }, {}, signal);
    if (tool.requires && !summary[tool.requires.has])
      throw new DotflameError('usage', `${paths[index]} holds nothing for ${tool.name}: ${tool.requires.remedy}.`);
    warnings.push(
      ...summary.warnings.map(({ message }) => (needsBase(needs) ? `${paths[index]}: ${message}` : message)),
    );
  }
  if (tool.takes.includes('selected')) {
    const wanted = String(given[subjectOf(tool)]);
    const { method, others } = await engine.run('find-method', snapshots, query, { name: wanted }, signal);
    query.selected = method.key;
    for (const other of others)
      warnings.push(`The name also fits ${other.displayName} ${formatPlace(other)}: ask for it as "${other.key}".`);
  }
  const defaults = Object.entries(parameters).map(([key, schema]) => [key, (schema as { default?: unknown }).default]);
  // The text lies outside the folder, so it is read only where the user has named its place.
  const values = {
    ...Object.fromEntries(defaults),
    ...defaultPage,
    ...given,
    withText: foldersOf('source').length > 0,
  };
  const result = (await engine.run(name, snapshots, { ...query, base }, values, signal)) as {
    noticeDetails?: Notice[];
  };
  const { noticeDetails = [] } =
    name === 'report' ? await engine.run('overview', snapshots, query, {}, signal) : result;
  if (!needsBase(needs) && noticeDetails.length)
    throw new DotflameError('usage', `${noticeDetails[0].message} Correct or drop that argument.`);

  const link = `${pageUrl}?${formatQuery({ ...query, version: (await folder.find(query.snapshot)).version })}`;
  const picked = tool.pick?.(result) ?? result;
  if ('markdown' in picked) return `${picked.markdown}\nThe same in the page: ${link}\n`;
  const own = 'warnings' in picked ? (picked.warnings as string[]) : [];
  if ('withText' in parameters && !values.withText)
    own.push('Source text is given only if the server has --source DIR.');
  const compacted = compact(picked, 'offset' in parameters ? values.offset : undefined);
  return { ...compacted, warnings: [...new Set([...warnings, ...own])], link };
}

/** A tool for each query definition that offers one. */
export const queryTools = (workspace: Workspace): ToolOffer[] =>
  queryDefinitions.flatMap((definition) => {
    const { tool, parameters = {} } = definition;
    if (!tool) return [];
    const subject = subjectOf(tool);
    const properties = Object.fromEntries([
      ...tool.takes.map((name) =>
        name === 'selected'
          ? [subject, { type: 'string', description: `The ${subject}'s name, with or without its namespace` }]
          : [name, schemaOf(name)],
      ),
      ...Object.entries({ ...parameters, ...pageArguments }).filter(
        ([name]) => name in parameters && name !== 'withText',
      ),
    ]) as Record<string, object>;
    const required = ['snapshot', 'base', subject, ...(tool.name === 'route' ? ['request'] : [])];
    return {
      name: tool.name,
      description: tool.description,
      properties,
      required: required.filter((name) => name in properties),
      answer: (given, signal) => answer(workspace, definition, tool, given, signal),
    };
  });
