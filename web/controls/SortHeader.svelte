<script lang="ts" generics="Column extends string">
  import { splitSort, type Sort } from '../../server/contract/query.ts';

  interface Props {
    label: string;
    column: Column;
    sort: Sort<Column>;
    onsort: (sort: Sort<Column>) => void;
    /** Numbers sort largest first on the first click. */
    numeric?: boolean;
    width?: string;
    /** It heads `ShareCell`s, which keep their width on a phone. */
    hasShares?: boolean;
  }
  let { label, column, sort, onsort, numeric = false, width, hasShares }: Props = $props();

  const current = $derived(splitSort<Column>(sort));
  const isSorted = $derived(current.column === column);
  const direction = $derived(current.descending ? 'descending' : 'ascending');
</script>

<th
  scope="col"
  class={{ number: numeric, 'share-column': hasShares }}
  style:width
  aria-sort={isSorted ? direction : undefined}
>
  <button class="plain" onclick={() => onsort((isSorted ? !current.descending : numeric) ? `-${column}` : column)}>
    {label}{#if isSorted}<span aria-hidden="true">{current.descending ? '↓' : '↑'}</span>{/if}
  </button>
</th>

<style>
  button {
    gap: 2px;
    min-height: 24px;
  }
</style>
