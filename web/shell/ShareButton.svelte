<script lang="ts">
  import { formatQuery } from '../../server/contract/query.ts';
  import { copyText } from '../controls/clipboard.ts';
  import Dialog from '../controls/Dialog.svelte';
  import { address } from '../state/address.svelte.ts';
  import { toProblem } from '../state/api.ts';
  import { session } from '../state/session.svelte.ts';

  let outcome = $state.raw<{ link?: string; isCopied?: boolean; problem?: string }>();

  async function share(): Promise<void> {
    try {
      const { shareLink } = await session.refresh();
      const link =
        shareLink && [new URL(shareLink, location.href).href, formatQuery(address.query)].filter(Boolean).join('&');
      outcome = link ? { link, isCopied: await copyText(link) } : {};
    } catch (error) {
      outcome = { problem: toProblem(error).message };
    }
  }
</script>

<button onclick={share}>Share</button>
{#if outcome}
  <Dialog
    title={outcome.link
      ? outcome.isCopied
        ? 'Link copied'
        : 'Copy this link'
      : outcome.problem
        ? 'No link was copied'
        : 'Sharing is off'}
    onclose={() => (outcome = undefined)}
  >
    {#if outcome.link}
      <input
        readonly
        aria-label="Link to this view"
        value={outcome.link}
        onfocus={(event) => event.currentTarget.select()}
      />
      <p class="muted">
        It opens this exact view while dotflame runs. Whoever has it can read every snapshot in the folder, and change
        nothing.
      </p>
    {:else if outcome.problem}
      <p role="alert">{outcome.problem}</p>
    {:else}
      <p>Only you can open this page, so no link was copied. To let teammates in, start dotflame again with:</p>
      <pre>dotflame --share
npm start -- --share</pre>
      <p class="muted">
        Or choose Export, then the {address.query.base ? 'Markdown' : 'HTML'} file, which needs no server.
      </p>
    {/if}
  </Dialog>
{/if}

<style>
  input {
    width: 100%;
    margin-bottom: 10px;
  }
  pre {
    padding: 8px 10px;
    border-radius: 5px;
    background: var(--raised);
  }
</style>
