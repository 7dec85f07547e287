<script lang="ts">
  import { filterEntries } from '../../server/contract/filters.ts';
  import Menu from '../controls/Menu.svelte';
  import { reshape, toggled } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import AssemblyChoices from './AssemblyChoices.svelte';

  let { hasMeasuredIterations, tags }: { hasMeasuredIterations: boolean; tags: string[] } = $props();

  const switches = $derived(
    filterEntries.filter(([name, { switchLabel }]) => switchLabel && (name !== 'measured' || hasMeasuredIterations)),
  );
</script>

<Menu label="Filters" align="right">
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
  <AssemblyChoices />
</Menu>
