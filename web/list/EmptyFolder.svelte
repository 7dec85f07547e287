<script lang="ts">
  import Message from '../controls/Message.svelte';

  let { folder, onrecord }: { folder?: string; onrecord?: () => void } = $props();

  const commands = [
    ['With dotnet-trace', 'dotnet-trace collect -p PID --duration 00:00:30 -o app.nettrace'],
    ['With dotTrace', 'dottrace attach PID --timeout=30s --save-to=app.dtp'],
  ];
</script>

<Message title="No snapshots yet">
  {#if onrecord}
    <p>For high CPU, a slow request, a leak or a hang, pick the program, and dotflame finds the cause.</p>
    <button class="primary" onclick={onrecord}>Diagnose a running program</button>
  {/if}
  <p>
    {onrecord ? 'Or run' : 'Run'} one of these in <code>{folder ?? 'the served folder'}</code>, or drop a snapshot on
    this page.
  </p>
  <dl>
    {#each commands as [tool, command] (tool)}
      <dt>{tool}</dt>
      <dd><code>{command}</code></dd>
    {/each}
  </dl>
  <p>For a regression, add a recording from before and one from after, tick both and choose Compare.</p>
</Message>

<style>
  dl {
    align-self: stretch;
    margin: 0;
    text-align: left;
  }
  dd {
    margin: 3px 0 12px;
    padding: 7px 10px;
    border-radius: 5px;
    background: var(--raised);
    color: var(--text);
    user-select: all;
  }
</style>
