import type { Samples } from '../../../model/dataset.ts';
import { orderOf } from '../../support/columns.ts';

type Column = Int32Array | Uint32Array | Float64Array | Uint8Array;

/** The given rows, with every column that they have. */
export function pickRows(rows: Samples, chosen: ArrayLike<number>): Samples {
  const pick = (column: Column): Column => {
    const picked = new (column.constructor as new (length: number) => Column)(chosen.length);
    for (let index = 0; index < chosen.length; index++) picked[index] = column[chosen[index]];
    return picked;
  };
  const columns = Object.entries(rows) as [string, Column | undefined][];
  return Object.fromEntries(columns.map(([name, column]) => [name, column && pick(column)])) as unknown as Samples;
}

export function orderRows(rows: Samples): Samples {
  return rows.startMs ? pickRows(rows, orderOf(rows.startMs)) : rows;
}
