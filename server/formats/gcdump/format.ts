import { isSerialized, type Format } from '../format.ts';

export const gcdump: Format = {
  id: 'gcdump',
  label: 'dotnet-gcdump',
  extensions: ['gcdump'],
  sniff: (head) => isSerialized(head, 'GCHeapDump'),
  reader: 'helper',
};
