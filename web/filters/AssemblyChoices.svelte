<script lang="ts">
  import { pickQuery } from '../../server/contract/query.ts';
  import LeftOut from '../controls/LeftOut.svelte';
  import { reshape } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';

  const assemblies = new Remote(() =>
    apiUrl('assemblies', pickQuery(address.query, ['snapshot', 'process', 'mine', 'notMine'])),
  );

  function choose(name: string, isMine: boolean): void {
    const [add, remove] = isMine ? (['mine', 'notMine'] as const) : (['notMine', 'mine'] as const);
    const { query } = address;
    reshape(
      query[remove].includes(name)
        ? { [remove]: query[remove].filter((each) => each !== name) }
        : { [add]: [...query[add], name] },
    );
  }
</script>

{#if assemblies.value?.rows.length}<h2>My code is in</h2>{/if}
{#each assemblies.value?.rows ?? [] as { name, isUser } (name)}
  <label>
    <input type="checkbox" checked={isUser} onchange={(event) => choose(name, event.currentTarget.checked)} /><span
      class="truncate"
    >
      {name}
    </span>
  </label>
{/each}
{#if assemblies.value}<LeftOut
    count={assemblies.value.rowCount - assemblies.value.rows.length}
    noun="smaller one"
  />{/if}
