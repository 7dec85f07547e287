<script lang="ts">
  import { filterEntries } from '../../server/contract/filters.ts';
  import type { Query } from '../../server/contract/query.ts';
  import type { Summary } from '../../server/contract/schemas/summary.ts';
  import LeftOut from '../controls/LeftOut.svelte';
  import Menu from '../controls/Menu.svelte';
  import { reshape, toggled } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import AssemblyChoices from './AssemblyChoices.svelte';

  interface Props {
    summary?: Summary;
    /** What the rows of the tables can be. */
    groups: [group: Query['group'], label: string][];
    /** The open tab obeys no filter here but whose code an assembly is. */
    onlyOwnership: boolean;
  }
  let { summary, groups, onlyOwnership }: Props = $props();

  const { hasMeasuredIterations, tags = [], tagCount = 0 } = $derived<Partial<Summary>>(summary ?? {});
  const switches = $derived(
    filterEntries.filter(([name, { switchLabel }]) => switchLabel && (name !== 'measured' || hasMeasuredIterations)),
  );
</script>

<Menu label="Filters">
  {#if !onlyOwnership}
    {#each switches as [name, { switchLabel }] (name)}
      <label>
        <input
          type="checkbox"
          checked={!!address.query[name]}
          onchange={() => reshape({ [name]: !address.query[name] })}
        />{switchLabel}
      </label>
    {/each}
    {#if tags.length}<h2>Only samples with the label</h2>{/if}
    {#each tags as tag (tag)}
      <label>
        <input
          type="checkbox"
          checked={address.query.tag.includes(tag)}
          onchange={() => address.change({ tag: toggled(address.query.tag, tag) })}
        />{tag}
      </label>
    {/each}
    <LeftOut count={tagCount - tags.length} noun="rarer label" />
  {/if}
  {#if groups.length}
    <label>
      Rows of the tables
      <select
        value={address.query.group}
        onchange={(event) => address.change({ group: event.currentTarget.value as Query['group'], selected: '' })}
      >
        {#each groups as [value, label] (value)}<option {value}>{label}</option>{/each}
      </select>
    </label>
  {/if}
  <AssemblyChoices />
</Menu>
