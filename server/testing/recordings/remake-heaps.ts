// Takes the two example heaps again: `npx tsx server/testing/recordings/remake-heaps.ts`, after `npm test` has built
// the programs. The service runs all its routes, of which GET /product leaks.
import { join } from 'node:path';
import { recordHeap } from '../heaps.ts';
import { withService } from '../orders/service.ts';
import { examples, tempFolder } from '../programs.ts';
import { keepRecording } from './remake-support.ts';

const paths = ['orders', 'orders/1', 'validate?email=someone@example.com', 'search', 'product'];
const rounds = { before: 100, after: 300 };

await withService({ scenario: 'orders' }, async ({ origin, pid }) => {
  for (const [name, count] of Object.entries(rounds)) {
    for (let round = 0; round < count; round++)
      for (const path of paths) await (await fetch(`${origin}/${path}`)).text();
    keepRecording(await recordHeap(pid, join(tempFolder(), 'x.gcdump')), join(examples, `heap-${name}.gcdump`));
  }
});
