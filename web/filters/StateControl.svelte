<script lang="ts">
  import { threadStates } from '../../server/contract/filters.ts';
  import { formatShare, formatValue, shareOf } from '../../server/contract/format.ts';
  import type { Query } from '../../server/contract/query.ts';
  import type { Overview } from '../../server/contract/schemas/insights.ts';
  import Segments from '../controls/Segments.svelte';
  import { address } from '../state/address.svelte.ts';

  let { overview }: { overview: Overview } = $props();

  const wording = {
    running: ['Running', 'not in any known wait'],
    blocked: ['Blocked', 'waiting, with your code on the stack'],
    idle: ['Idle', 'parked, or outside managed code'],
  };
  const { states, timeUnit } = $derived(overview);
  const options = $derived(
    threadStates.map((state): [Query['state'], string, string] => [
      state,
      `${wording[state][0]} ${formatShare(shareOf(states[state], states.running + states.blocked + states.idle))}`,
      `${formatValue(states[state], timeUnit)} of thread time ${wording[state][1]}`,
    ]),
  );
</script>

<Segments
  label="Thread state"
  value={address.query.state}
  options={[...options, ['all', 'All', 'All thread time']]}
  onchoose={(state) => address.change({ state })}
/>
