<script lang="ts">
  import Segments from '../controls/Segments.svelte';
  import { reshape } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
</script>

<Segments
  label="Direction"
  value={address.query.direction}
  options={[
    ['top-down', 'Top-down'],
    ['bottom-up', 'Bottom-up'],
  ]}
  onchoose={(direction) => reshape({ direction })}
/>
