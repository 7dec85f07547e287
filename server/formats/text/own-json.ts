import type { Static, TSchema } from 'typebox';
import { Check, Errors } from 'typebox/value';
import { checkLimit, limits } from '../../model/limits.ts';
import { encodingOf } from './encoding.ts';
import { damaged, unreadable } from './problems.ts';
import { readFully, type TextWindow } from './text-window.ts';

/** Naming a fault visits every other fault too, which takes seconds for each megabyte. */
const mostExplainedBytes = 500_000;

/** Roughly, by commas and opening brackets: parsing makes an object of every few bytes, and cannot be stopped. */
function countValues(bytes: Buffer): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 0x2c || (bytes[at] | 0x20) === 0x7b) count++;
  return count;
}

/** Reads a JSON file of one of dotflame's own formats, all of which are in version 1. */
export function readOwnJson<Schema extends TSchema>({ input }: TextWindow, schema: Schema): Static<Schema> {
  checkLimit(input.sizeBytes, limits.stacksBytes);
  const bytes = readFully(input, 0, input.sizeBytes);
  if (bytes.length > limits.jsonValues.most) checkLimit(countValues(bytes), limits.jsonValues);
  let file: { version?: unknown };
  try {
    file = JSON.parse(new TextDecoder(encodingOf(bytes)).decode(bytes)) as typeof file;
  } catch {
    throw damaged('it is not whole JSON');
  }
  if (typeof file.version === 'number' && file.version > 1)
    throw unreadable(`This file is in format version ${file.version}: update dotflame to open it.`);
  if (Check(schema, file)) return file as Static<Schema>;
  if (bytes.length > mostExplainedBytes) throw damaged('a field is missing or has the wrong type');
  const [{ instancePath, message }] = Errors(schema, file);
  throw damaged(`${instancePath || 'it'} ${message}`);
}
