import { portableModule, portableName, portableSignature } from '../../../dotnet/portable-names.ts';
import { FunctionKind, type Dataset } from '../../../model/dataset.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { memoize, memoizeText } from '../../support/memo.ts';

export type Identity = [module: string, name: string, signature: string];

/** Each function's name in the form that survives a rebuild. Collapsed stacks often have no modules or no signatures at all. */
export interface Identities {
  of(fn: number): Identity;
  hasModules: boolean;
  hasSignatures: boolean;
}

export const identitiesOf = memoize((dataset: Dataset): Identities => {
  const { name, module, signature, kind } = methodsOf(dataset).functions;
  const [moduleOf, signatureOf] = [memoizeText(portableModule), memoizeText(portableSignature)];
  const of = (fn: number): Identity => [
    moduleOf(module[fn]),
    kind[fn] === FunctionKind.method ? portableName(name[fn]) : `\0${name[fn]}`,
    signatureOf(signature[fn]),
  ];
  return {
    of,
    hasModules: module.some(Boolean),
    hasSignatures: signature.some(Boolean),
  };
});
