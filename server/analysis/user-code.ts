import { FunctionKind, type Profile } from '../profile/profile.ts';
import { memoize } from './memo.ts';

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

/** 1 for each function that is the user's own. Where a format has no modules, the namespace decides. */
export const userCodeOf = memoize(({ functions, description }: Profile): Uint8Array => {
  const program = description.program?.replace(/\.(dll|exe)$/i, '');
  const isUserModule = new Map<string, boolean>();
  const isUser = new Uint8Array(functions.name.length);
  for (let fn = 0; fn < isUser.length; fn++) {
    if (functions.kind[fn] !== FunctionKind.method) continue;
    const module = functions.module[fn];
    if (!isUserModule.has(module)) {
      isUserModule.set(module, module === program || !(framework.test(module) || nativeLibrary.test(module)));
    }
    isUser[fn] = Number(module ? isUserModule.get(module) : !framework.test(functions.name[fn]));
  }
  return isUser;
});
