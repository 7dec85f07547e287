<script lang="ts" generics="Value extends string | boolean">
  interface Props {
    label: string;
    value: Value;
    options: [value: Value, text: string, hint?: string][];
    onchoose: (value: Value) => void;
  }
  let { label, value, options, onchoose }: Props = $props();
</script>

<div role="group" aria-label={label}>
  {#each options as [option, text, hint] (option)}
    <button aria-pressed={option === value} title={hint} onclick={() => onchoose(option)}>{text}</button>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    gap: 1px;
    max-width: 100%;
    padding: 1px;
    border-radius: 6px;
    background: var(--line);
    font-variant-numeric: tabular-nums;
  }
  button {
    flex-grow: 1;
    justify-content: center;
    height: 24px;
    padding: 0 8px;
    border: 0;
    border-radius: 0;
    color: var(--muted);
  }
  button:first-child {
    border-radius: 5px 0 0 5px;
  }
  button:last-child {
    border-radius: 0 5px 5px 0;
  }
  button[aria-pressed='true'],
  button[aria-pressed='true']:hover {
    background: var(--accent-wash);
    color: var(--accent);
  }
</style>
