/** Where a CSV has its columns. A spreadsheet may have added some, or moved them. */
export interface Columns {
  delimiter: string;
  timestamp: number;
  provider: number;
  name: number;
  type: number;
  value: number;
  count: number;
}

const longestHeaderChars = 2000;

export function parseHeader(line: string): Columns | undefined {
  if (line.length > longestHeaderChars) return undefined;
  const [, after, before] = /Counter Name"? *([,;\t])|([,;\t]) *"?Counter Name"? *$/i.exec(line) ?? [];
  const delimiter = (after as string | undefined) ?? before;
  if (!delimiter) return undefined;
  const cells = line.split(delimiter).map((cell) => cell.replace(/[\s",;]/g, '').toLowerCase());
  const [timestamp, provider, name, typeAt, valueAt] = [
    'timestamp',
    'provider',
    'countername',
    'countertype',
    'mean/increment',
  ].map((title) => cells.indexOf(title));
  if (Math.min(timestamp, provider, name) < 0) return undefined;
  const type = typeAt < 0 ? name + 1 : typeAt;
  const value = valueAt < 0 ? type + 1 : valueAt;
  // Untitled columns after the value are what a spreadsheet makes of commas in names and numbers.
  const count = cells.slice(value + 1).some(Boolean) ? cells.length : value + 1;
  return { delimiter, timestamp, provider, name, type, value, count };
}
