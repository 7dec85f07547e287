import { hashText } from '../../profile/keys.ts';
import { portableModule, portableName, portableSignature } from '../../profile/portable-names.ts';
import { FunctionKind, type Profile } from '../../profile/profile.ts';
import { LazyColumn } from '../lazy-column.ts';
import { memoize, memoizeText } from '../memo.ts';
import { methodsOf } from '../methods.ts';

export type Identity = [module: string, name: string, signature: string];

/** The portable spelling of each function. Collapsed stacks often have no modules or no signatures at all. */
export interface Identities {
  of(fn: number): Identity;
  hashes: LazyColumn<number>;
  hasModules: boolean;
  hasSignatures: boolean;
}

export const identitiesOf = memoize((profile: Profile): Identities => {
  const { name, module, signature, kind } = methodsOf(profile).functions;
  const [moduleOf, signatureOf] = [memoizeText(portableModule), memoizeText(portableSignature)];
  const of = (fn: number): Identity => [
    moduleOf(module[fn]),
    kind[fn] === FunctionKind.method ? portableName(name[fn]) : `\0${name[fn]}`,
    signatureOf(signature[fn]),
  ];
  return {
    of,
    hashes: new LazyColumn(name.length, (fn) => hashText(...of(fn))),
    hasModules: module.some(Boolean),
    hasSignatures: signature.some(Boolean),
  };
});
