import { join } from 'node:path';
import { runAsDecoder } from '../formats/decoder-main.ts';
import type { Dataset } from '../model/dataset.ts';
import { mergeDatasets } from '../model/merge.ts';
import { loadDataset } from './stored-dataset.ts';

// A process of its own, like a decoder. It takes names, since whole paths would pass Windows' limit on a command line.
const [outputFolder, cacheFolder, ...entryNames] = process.argv.slice(2);

function merge(onProgress: (share: number) => void): Dataset {
  const datasets = entryNames.map((name, done) => {
    onProgress(done / entryNames.length);
    return loadDataset(join(cacheFolder, name));
  });
  return mergeDatasets(datasets);
}

runAsDecoder(merge, outputFolder, true);
