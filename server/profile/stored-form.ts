import { makeTree, type Profile, type Samples } from './profile.ts';

const columnTypes = { i32: Int32Array, u32: Uint32Array, f64: Float64Array, u8: Uint8Array };
type ColumnType = keyof typeof columnTypes;
type Column = InstanceType<(typeof columnTypes)[ColumnType]>;

/** profile.json: everything but the numeric columns, and where in profile.bin those lie. */
export type StoredDocument = Omit<Profile, 'tree' | 'metrics'> & {
  columns: Record<string, { type: ColumnType; offset: number; length: number }>;
};

export const storedFiles = { document: 'profile.json', columns: 'profile.bin' };

/** The profile's columns are views of `binary`, not copies. */
export function fromStoredForm({ columns, ...rest }: StoredDocument, binary: ArrayBuffer): Profile {
  const tables: Record<string, Record<string, Column>> = {};
  for (const [name, { type, offset, length }] of Object.entries(columns)) {
    const [table, column] = name.split('.');
    (tables[table] ??= {})[column] = new columnTypes[type](binary, offset, length);
  }
  const { nodes, ...metrics } = tables;
  const tree = makeTree(nodes.parent as Int32Array, nodes.function as Int32Array);
  return { ...rest, tree, metrics: metrics as unknown as { time: Samples } };
}

/** profile.bin is `parts` one after another. They are views of the profile's columns, and padding to 8 bytes. */
export function toStoredForm({ tree, metrics, ...rest }: Profile): { document: StoredDocument; parts: Uint8Array[] } {
  const tables = { nodes: { parent: tree.parent, function: tree.fn }, ...metrics };
  const types = Object.keys(columnTypes) as ColumnType[];
  const columns: StoredDocument['columns'] = {};
  const parts: Uint8Array[] = [];
  let offset = 0;
  for (const [tableName, table] of Object.entries(tables)) {
    for (const [name, column] of Object.entries(table) as [string, Column | undefined][]) {
      if (!column) continue;
      const type = types.find((candidate) => column instanceof columnTypes[candidate]) as ColumnType;
      columns[`${tableName}.${name}`] = { type, offset, length: column.length };
      const padding = new Uint8Array((8 - (column.byteLength % 8)) % 8);
      parts.push(new Uint8Array(column.buffer, column.byteOffset, column.byteLength), padding);
      offset += column.byteLength + padding.length;
    }
  }
  return { document: { ...rest, columns }, parts };
}
