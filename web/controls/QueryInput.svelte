<script lang="ts">
  import type { Query } from '../../server/contract/query.ts';
  import { address } from '../state/address.svelte.ts';

  type TextName = { [Name in keyof Query]: string extends Query[Name] ? Name : never }[keyof Query];
  let { name, label, placeholder, width }: { name: TextName; label: string; placeholder: string; width: string } =
    $props();

  // The first letter and clearing the box each add a browser history entry; other edits replace it.
  const type = (text: string): void => address.change({ [name]: text }, { replace: !!text && !!address.query[name] });
</script>

<input
  type="search"
  {name}
  aria-label={label}
  {placeholder}
  style:width
  spellcheck="false"
  autocomplete="off"
  value={address.query[name]}
  oninput={(event) => type(event.currentTarget.value)}
/>

<style>
  input {
    min-width: 60px;
  }
</style>
