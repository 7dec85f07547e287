import type { Dataset } from '../../model/dataset.ts';
import { memoize } from './memo.ts';

/** Keeps columns that were computed from one dataset for a later process. It may forget any. */
export interface ColumnStore {
  read(name: string): ArrayBuffer | undefined;
  write(name: string, column: ArrayBufferView): void;
}

const stores = new WeakMap<Dataset, ColumnStore>();

/** A dataset that is made from this one has other rows and functions, and so does not share the store. */
export const keepColumnsIn = (store: ColumnStore, dataset: Dataset): void => void stores.set(dataset, store);

/** Like `memoize`, and also across processes if the dataset has a store. `compute` must depend on the dataset alone. */
export function keptColumn<Column extends ArrayBufferView>(
  name: string,
  ColumnType: new (bytes: ArrayBuffer) => NoInfer<Column>,
  compute: (dataset: Dataset) => Column,
): (dataset: Dataset) => Column {
  return memoize((dataset) => {
    const kept = stores.get(dataset)?.read(name);
    if (kept) return new ColumnType(kept);
    const column = compute(dataset);
    stores.get(dataset)?.write(name, column);
    return column;
  });
}
