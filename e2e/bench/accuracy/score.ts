import type { Truth } from '../../../server/testing/cases/catalog.ts';

export interface Finding {
  kind: string;
  title: string;
  isUncertain?: boolean;
}

export interface Score {
  isNamedFirst: boolean;
  wrong: Finding[];
  /** Confident findings that name no method and no secondary effect, on a program with a cause. They need reading. */
  unjudged: Finding[];
}

/** A name ends at a word's edge, so that Type.Method.lambda names Type.Method, and Type.MethodAsync does not. */
export const namesTruth = (text: string, { methods }: Truth): boolean =>
  methods.some((method) => new RegExp(`(?<!\\w)${method.replace(/\W/g, '\\$&')}(?!\\w)`).test(text));

/** Any dotted name counts, a type's too: a doubt goes against dotflame. */
const namesMethod = (title: string): boolean => /[A-Za-z_][\w>\]]*\.{1,2}[A-Za-z_<]\w/.test(title);

/** Dotted names are left out, so that blaming GC.Collect or Pool.Allocate is not excused by a word in the name. */
function isSecondary({ kind, title }: Finding, { secondaryEffects }: Truth): boolean {
  const words = `${kind} ${title.replace(/\S+\.[A-Za-z_<]\S*/g, '')}`;
  return secondaryEffects.some((start) => new RegExp(`\\b${start.replace(/\W/g, '\\$&')}`, 'i').test(words));
}

export function score(findings: Finding[], truth: Truth): Score {
  const confident = findings.filter(({ isUncertain }) => !isUncertain);
  if (truth.cause === null) return { isNamedFirst: confident.length === 0, wrong: confident, unjudged: [] };
  const others = confident.filter((finding) => !namesTruth(finding.title, truth) && !isSecondary(finding, truth));
  return {
    isNamedFirst: findings.length > 0 && namesTruth(findings[0].title, truth),
    wrong: others.filter(({ title }) => namesMethod(title)),
    unjudged: others.filter(({ title }) => !namesMethod(title)),
  };
}
