import { execa } from 'execa';
import pLimit from 'p-limit';
import { DotflameError, type ErrorCode } from '../contract/errors.ts';
import type { DumpObject, DumpWaste } from '../contract/schemas/dump.ts';
import { labelOfField, nameOfVariable, toHeapSourceName } from '../dotnet/heap-names.ts';
import type { Snapshot } from '../library/snapshot.ts';
import { helperCommand } from '../platform/dotnet.ts';
import { libraryEnvironment } from '../platform/runtime-libraries.ts';

// What a dump holds is secret, so it is read for each question, and never goes into the cache.

const limitMs = 600_000;
/** Looking for waste takes as much memory as decoding. */
const oneAtATime = pLimit(1);

async function ask<Values>(dump: Snapshot, [command, ...rest]: string[], signal: AbortSignal): Promise<Values> {
  if (dump.format !== 'dump')
    throw new DotflameError('usage', 'Only a dump holds values: take one with dotflame record --dump.');
  if (dump.archive) throw new DotflameError('usage', 'Values are read from the dump itself: unpack it first.');
  const [dotnet, helper] = helperCommand();
  const options = {
    reject: false,
    stdin: 'ignore',
    windowsHide: true,
    cancelSignal: signal,
    timeout: limitMs,
    env: await libraryEnvironment(dump.file),
  } as const;
  const { stdout } = await execa(dotnet, [helper, command, dump.file, ...rest], options);
  const line = stdout.split('\n').find((each) => /^\{"(values|error)".*\}$/.test(each)) ?? '{}';
  const { values, error } = JSON.parse(line) as { values?: Values; error?: { code: ErrorCode; message: string } };
  if (values) return values;
  throw new DotflameError(error?.code ?? 'decoder-failed', error?.message ?? 'The dump could not be read: retry.');
}

const labelOfType = (type: string): string => toHeapSourceName(type).method;

export async function readObject(dump: Snapshot, at: string, offset: number, signal: AbortSignal): Promise<DumpObject> {
  const found = await ask<DumpObject>(dump, ['object', at, String(offset)], signal);
  const fields = found.fields.map((field) => ({
    ...field,
    name: field.name.split('.').map(nameOfVariable).join('.'),
    type: labelOfType(field.type),
  }));
  return { ...found, type: labelOfType(found.type), fields };
}

export async function findWaste(dump: Snapshot, signal: AbortSignal): Promise<DumpWaste> {
  const waste = await oneAtATime(() => ask<DumpWaste>(dump, ['waste'], signal));
  for (const row of [...waste.strings.rows, ...waste.collections.rows]) row.field &&= labelOfField(row.field);
  for (const row of waste.collections.rows) row.name = labelOfType(row.name);
  return waste;
}
