<script lang="ts">
  import { filterEntries } from '../../server/contract/filters.ts';
  import Menu from '../controls/Menu.svelte';
  import { reshape } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import AssemblyChoices from './AssemblyChoices.svelte';

  let { hasMeasuredIterations }: { hasMeasuredIterations: boolean } = $props();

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
  <AssemblyChoices />
</Menu>
