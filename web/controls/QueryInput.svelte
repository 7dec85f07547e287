<script lang="ts">
  import type { Query } from '../../server/contract/query.ts';
  import { address } from '../state/address.svelte.ts';

  type TextName = { [Name in keyof Query]: string extends Query[Name] ? Name : never }[keyof Query];
  interface Props {
    name: TextName;
    label: string;
    placeholder: string;
    width: string;
    /** While it holds text, it has the switch for regular expressions, which applies to all such boxes of the page. */
    offersRegex?: boolean;
  }
  let { name, label, placeholder, width, offersRegex = false }: Props = $props();

  // The first letter and clearing the box each add a browser history entry; other edits replace it.
  const type = (text: string): void => address.change({ [name]: text }, { replace: !!text && !!address.query[name] });
</script>

<span class="box" style:width>
  <input
    type="search"
    {name}
    aria-label={label}
    {placeholder}
    spellcheck="false"
    autocomplete="off"
    value={address.query[name]}
    oninput={(event) => type(event.currentTarget.value)}
  />
  {#if offersRegex && address.query[name]}
    <button
      class="regex"
      aria-label="Regular expressions"
      title="Read the search and the tables' filters as regular expressions"
      aria-pressed={address.query.regex}
      onclick={() => address.change({ regex: !address.query.regex })}
    >
      .*
    </button>
  {/if}
</span>

<style>
  .box {
    display: flex;
    gap: 2px;
    min-width: 90px;
  }
  input {
    flex: 1;
    width: 0;
  }
  .regex {
    flex: none;
    padding: 0 4px;
    font-family: monospace;
  }
  .regex[aria-pressed='true'] {
    background: var(--accent);
    color: var(--on-accent);
  }
</style>
