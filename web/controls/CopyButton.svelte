<script lang="ts">
  import type { HTMLButtonAttributes } from 'svelte/elements';
  import { copyText } from './clipboard.ts';

  let { text, children, ...rest }: HTMLButtonAttributes & { text: () => string | Promise<string> } = $props();

  let outcome = $state('');

  async function onclick(): Promise<void> {
    const isCopied = await Promise.resolve(text()).then(copyText, () => false);
    outcome = isCopied ? 'Copied' : 'Could not copy';
    setTimeout(() => (outcome = ''), 2000);
  }
</script>

<button {onclick} aria-live="polite" {...rest}>
  {#if outcome}{outcome}{:else}{@render children?.()}{/if}
</button>
