import type { Static, TSchema } from 'typebox';
import * as Type from 'typebox';

const orNull = <Schema extends TSchema>(schema: Schema) => Type.Union([schema, Type.Null()]);

export const DumpObject = Type.Object({
  address: Type.String(),
  type: Type.String(),
  bytes: Type.Number(),
  length: orNull(Type.Number({ description: 'Of an array or a string' })),
  text: orNull(Type.String({ description: 'The first 100,000 characters of a string' })),
  fields: Type.Array(
    Type.Object({ name: Type.String(), type: Type.String(), value: Type.String(), address: orNull(Type.String()) }),
    { description: "Or a page of an array's items. A struct's fields stand in its place" },
  ),
  nextOffset: orNull(Type.Number()),
});
export type DumpObject = Static<typeof DumpObject>;

const WasteTable = Type.Object({
  bytes: Type.Number(),
  rowCount: Type.Number(),
  rows: Type.Array(
    Type.Object({
      name: Type.String({ description: 'The text, or the type of the collections' }),
      field: orNull(Type.String({ description: 'One that holds the example' })),
      count: Type.Number(),
      bytes: Type.Number({ description: 'Wasted' }),
      address: Type.String({ description: 'Of an example' }),
    }),
  ),
});

export const DumpWaste = Type.Object({ strings: WasteTable, collections: WasteTable });
export type DumpWaste = Static<typeof DumpWaste>;
