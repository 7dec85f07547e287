import type { Format } from '../format.ts';

const signatures = { family: 'MFDTPF', singleFile: '\xeeGDTPF' };

export const dtp: Format = {
  id: 'dtp',
  label: 'dotTrace',
  extensions: ['dtp'],
  sniff: ({ start }) => Object.values(signatures).some((signature) => start.startsWith(signature)),
  isFamily: ({ start }) => start.startsWith(signatures.family),
  reader: 'helper',
};
