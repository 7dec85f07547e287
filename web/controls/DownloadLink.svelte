<script lang="ts">
  import type { Snippet } from 'svelte';
  import { toProblem } from '../state/api.ts';
  import { session } from '../state/session.svelte.ts';

  let { href, children }: { href: string; children: Snippet } = $props();

  let problem = $state('');

  /** The browser does not tell the page that a download failed, so this asks the server something else meanwhile. */
  async function check(): Promise<void> {
    problem = await session.refresh().then(
      () => '',
      (error: unknown) => toProblem(error).message,
    );
  }
</script>

<a {href} download onclick={check}>{@render children()}</a>
{#if problem}<div class="notice" role="alert">{problem}</div>{/if}
