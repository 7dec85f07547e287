import type { Query } from '../contract/query.ts';
import { FunctionKind, type Profile } from '../profile/profile.ts';
import { recentResults } from './memo.ts';
import { methodsOf } from './methods.ts';

/** The runtime and widely used libraries. A name also covers what follows it after a dot. */
const frameworks = [
  'System',
  'Microsoft',
  'mscorlib',
  'netstandard',
  'Interop',
  'Internal',
  'FSharp',
  'Mono',
  'Windows',
  'WindowsBase',
  'PresentationCore',
  'PresentationFramework',
  'Anonymously Hosted DynamicMethods Assembly',
  'JetBrains',
  'Newtonsoft',
  'Npgsql',
  'MySqlConnector',
  'MongoDB',
  'StackExchange',
  'Dapper',
  'SQLitePCLRaw',
  'Serilog',
  'NLog',
  'log4net',
  'AutoMapper',
  'MediatR',
  'Polly',
  'Autofac',
  'Castle',
  'FluentValidation',
  'Grpc',
  'Google',
  'Azure',
  'AWSSDK',
  'OpenTelemetry',
  'Sentry',
  'RabbitMQ',
  'Confluent',
  'MassTransit',
  'Avalonia',
  'BenchmarkDotNet',
  'Perfolizer',
  'xunit',
  'nunit',
  'testhost',
];
const framework = new RegExp(`^(${frameworks.join('|')})(\\.|\\+|$)`, 'i');
const nativeLibrary =
  /\.(so|dylib)(\.[\d.]+)?$|^(vmlinux|\[?kernel.*|lib(c|m|coreclr|clrjit|pthread|System\..*)|coreclr|clrjit|ntdll|kernel32|kernelbase)$/i;

export type Ownership = Pick<Query, 'mine' | 'notMine'>;

/** The length of the longest of `prefixes` that is the name or a dotted start of it; 0 if there is none. */
const longestCover = (prefixes: string[], name: string): number =>
  Math.max(
    0,
    ...prefixes
      .filter((prefix) => `${name}.`.toLowerCase().startsWith(`${prefix.toLowerCase()}.`))
      .map(({ length }) => length),
  );

/** Tells whether an assembly is the user's. */
export function ownerTest(profile: Profile, { mine, notMine }: Ownership): (owner: string) => boolean {
  const program = profile.description.program?.replace(/\.(dll|exe)$/i, '');
  return (owner) => {
    const chosen = mine.length + notMine.length && longestCover(mine, owner) - longestCover(notMine, owner);
    return chosen ? chosen > 0 : owner === program || !(framework.test(owner) || nativeLibrary.test(owner));
  };
}

function findUserCode(profile: Profile, ownership: Ownership): Uint8Array {
  const { name, module, kind } = methodsOf(profile).functions;
  const isUsers = ownerTest(profile, ownership);
  const modules = new Map<string, boolean>();
  const isUser = new Uint8Array(name.length);
  for (let fn = 0; fn < isUser.length; fn++) {
    if (kind[fn] !== FunctionKind.method) continue;
    if (!modules.has(module[fn])) modules.set(module[fn], isUsers(module[fn]));
    isUser[fn] = Number(module[fn] ? modules.get(module[fn]) : isUsers(name[fn]));
  }
  return isUser;
}

const recentUserCode = recentResults<Profile, Uint8Array>(3);

/** 1 for each function that is the user's own. Where a format has no modules, the namespace decides. */
export const userCodeOf = (profile: Profile, ownership: Ownership): Uint8Array =>
  recentUserCode(profile, JSON.stringify([ownership.mine, ownership.notMine]), () => findUserCode(profile, ownership));
