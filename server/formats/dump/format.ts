import type { Format } from '../format.ts';

export const dump: Format = {
  id: 'dump',
  label: 'process dump',
  extensions: ['dmp'],
  // A minidump, and the core files of Linux and of macOS.
  sniff: ({ start }) =>
    start.startsWith('MDMP') ||
    (start.startsWith('\x7fELF') && start[16] === '\x04') ||
    (start.startsWith('\xcf\xfa\xed\xfe') && start[12] === '\x04'),
  reader: 'helper',
};
