import type { Random } from './random.ts';

const words = (text: string): string[] => text.split(/\s+/);

const assemblies = words(`System.Private.CoreLib System.Linq System.Text.Json System.Net.Http
  Microsoft.AspNetCore.Mvc.Core Microsoft.AspNetCore.Server.Kestrel.Core Microsoft.EntityFrameworkCore
  Microsoft.Extensions.DependencyInjection Npgsql Contoso.Shop.Api Contoso.Shop.Domain Contoso.Shop.Infrastructure`);
const nouns = words(`Order Query Buffer Pipeline Request Entity Token Cache Route Stream Model Action Filter Invoice
  Connection Expression Metadata Scope`);
const roles = words('Builder Reader Writer Visitor Invoker Factory Provider Handler Converter Service');
const verbs = words('Get Read Write Execute Invoke Resolve Visit Create Parse TryGet Process Compile');
const parameterTypes = [
  'int32',
  'bool',
  '!0',
  '!!0&',
  'class System.String',
  'class System.Object[]',
  'value class System.Threading.CancellationToken',
  'value class System.ReadOnlySpan`1<unsigned int8>',
  'class System.Func`2<!!0,bool>',
  'class Microsoft.AspNetCore.Http.HttpContext',
];

/** A plain method, an async body or a lambda, as dotnet-trace spells it. */
export function randomFrameName(random: Random): string {
  const assembly = assemblies[random.zipf(assemblies.length)];
  const method = random.pick(verbs) + random.pick(nouns);
  const kind = random.next();
  const namespace = `${assembly.replace('.Private.CoreLib', '')}.${random.pick(nouns)}s`;
  const name = random.pick(nouns) + random.pick(roles) + (random.next() < 0.2 ? '`1[System.__Canon]' : '');
  const type = `${assembly}!${namespace}.${name}`;
  const parameters = Array.from({ length: random.below(4) }, () => random.pick(parameterTypes)).join(',');
  if (kind < 0.15) return `${type}+<${method}Async>d__${random.below(60)}.MoveNext()`;
  if (kind < 0.23) return `${type}+<>c__DisplayClass${random.below(30)}_0.<${method}>b__0(${parameters})`;
  return `${type}.${method}(${parameters})`;
}
