import type { Format } from '../format.ts';

export const etl: Format = {
  id: 'etl',
  label: 'ETW',
  extensions: ['etl'],
  // There is no signature, but the first buffer begins with the kernel's header event.
  // eslint-disable-next-line no-control-regex -- the bytes of that event
  sniff: ({ start }) => /^.{73}\0[\x01\x02]\xc0..\0\0/s.test(start),
  reader: 'helper',
};
