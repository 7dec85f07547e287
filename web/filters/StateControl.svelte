<script lang="ts">
  import { threadStates } from '../../server/contract/filters.ts';
  import { formatShare, formatValue, shareOf } from '../../server/contract/format.ts';
  import type { Query } from '../../server/contract/query.ts';
  import type { Overview } from '../../server/contract/schemas/insights.ts';
  import { statesToShow, totalOfStates } from '../../server/contract/states.ts';
  import Segments from '../controls/Segments.svelte';
  import { address } from '../state/address.svelte.ts';

  let { overview }: { overview: Overview } = $props();

  const wording = {
    running: ['Running', 'at work'],
    blocked: ['Blocked', 'waiting, in your code or a request'],
    idle: ['Idle', 'parked, or outside managed code'],
    preempted: ['Preempted', 'ready to run, but waiting for a core or paused by the runtime'],
    unknown: ['Unknown', 'in native code, which may be work or a wait'],
  };
  const { states, timeUnit } = $derived(overview);
  const options = $derived(
    threadStates
      .filter((state) => statesToShow(states).includes(state) || address.query.state === state)
      .map((state): [Query['state'], string, string] => [
        state,
        `${wording[state][0]} ${formatShare(shareOf(states[state], totalOfStates(states)))}`,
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
