import { hostname, networkInterfaces } from 'node:os';
import type { ShareKeys } from '../library/share-keys.ts';

export interface Sharing {
  keys: ShareKeys;
  /** The address that the server listens on. */
  host: string;
  /** The server's URL behind a tunnel or reverse proxy. Its path ends in a slash. */
  publicUrl?: URL;
}

export const isLoopback = (host: string): boolean =>
  /^(localhost|(::ffff:)?127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);

export const isEveryAddress = (host: string): boolean => host === '0.0.0.0' || host === '::';

export const urlOf = (host: string, port: number): string =>
  `http://${host.includes(':') ? `[${host}]` : host}:${port}/`;

/** This machine's LAN address. Container and VM bridges come last, since other machines cannot reach them. */
function networkAddress(): string {
  const isVirtual = (name: string): number =>
    Number(/^(docker|br-|veth|virbr|vmnet|vbox|bridge|vEthernet|VirtualBox|VMware)/i.test(name));
  const addresses = Object.entries(networkInterfaces())
    .sort(([a], [b]) => isVirtual(a) - isVirtual(b))
    .flatMap(([, each]) => each ?? []);
  return (
    addresses.find(({ family, internal, address }) => family === 'IPv4' && !internal && !address.startsWith('169.254.'))
      ?.address ?? hostname()
  );
}

/** The link that a teammate opens, with the visitor key. */
export function shareLinkOf({ keys, host, publicUrl }: Sharing, port: number): string {
  return `${publicUrl?.href ?? urlOf(isEveryAddress(host) ? networkAddress() : host, port)}?key=${keys.visitor}`;
}
