import { portableModule, portableName, portableSignature } from '../../profile/portable-names.ts';
import { FunctionKind, type Functions, type Profile } from '../../profile/profile.ts';
import { memoize } from '../memo.ts';
import { methodsOf } from '../methods.ts';

export type Identity = [module: string, name: string, signature: string];

/** The portable spelling of each function. Collapsed stacks often have no modules or no signatures at all. */
export interface Identities extends Pick<Functions, 'module' | 'name' | 'signature'> {
  hasModules: boolean;
  hasSignatures: boolean;
}

/** Modules and signatures repeat a lot, and are slow to respell. */
function mapDistinct(texts: string[], respell: (text: string) => string): string[] {
  const known = new Map<string, string>();
  return texts.map((text) => known.get(text) ?? (known.set(text, respell(text)).get(text) as string));
}

export const identitiesOf = memoize((profile: Profile): Identities => {
  const { name, module, signature, kind } = methodsOf(profile).functions;
  return {
    module: mapDistinct(module, portableModule),
    name: name.map((each, fn) => (kind[fn] === FunctionKind.method ? portableName(each) : `\0${each}`)),
    signature: mapDistinct(signature, portableSignature),
    hasModules: module.some(Boolean),
    hasSignatures: signature.some(Boolean),
  };
});
