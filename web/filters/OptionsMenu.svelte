<script lang="ts">
  import Menu from '../controls/Menu.svelte';
  import { reshape } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import AssemblyChoices from './AssemblyChoices.svelte';
  import { switchLabels, type SwitchName } from './chips.ts';

  let { hasMeasuredIterations }: { hasMeasuredIterations: boolean } = $props();

  const names = $derived(
    (Object.keys(switchLabels) as SwitchName[]).filter((name) => name !== 'measured' || hasMeasuredIterations),
  );
</script>

<Menu label="Filters" align="right">
  {#each names as name (name)}
    <label>
      <input
        type="checkbox"
        checked={address.query[name]}
        onchange={() => reshape({ [name]: !address.query[name] })}
      />{switchLabels[name]}
    </label>
  {/each}
  <AssemblyChoices />
</Menu>
