import { getOneMessage, sendMessage } from 'execa';
import { setTimeout } from 'node:timers/promises';
import { click } from './click.ts';

// Queries large snapshots without pause, from its parent's first message to the second. It is a process of its own, as
// a person's browser is: collecting its large answers would otherwise pause the viewers that are timed.

const [url, ...snapshots] = process.argv.slice(2);
let [isWanted, errors] = [true, 0];

await sendMessage('ready');
await getOneMessage();
// One file is queried from the moment it is decoded, while the next one decodes.
const work = snapshots.map(async (snapshot, index) => {
  await setTimeout(index * 9000);
  for (let turn = 1; isWanted && turn < 1000; turn++)
    if (!(await click(url, `snapshot=${snapshot}&range=${turn}-900000`))) errors++;
});
await getOneMessage();
isWanted = false;
await Promise.all(work);
console.log(errors);
