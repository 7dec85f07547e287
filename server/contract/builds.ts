import type { Description } from './schemas/summary.ts';

export type Build = Pick<Description, 'program' | 'programVersion' | 'commit' | 'startedAt'>;

export const pickBuild = ({ program, programVersion, commit, startedAt }: Build): Build => ({
  program,
  programVersion,
  commit,
  startedAt,
});

/** Such as "1.4.0 3f9c2ab". Empty where the recording does not say. */
export const describeBuild = ({ programVersion, commit }: Build): string =>
  [programVersion, commit?.slice(0, 7)].filter(Boolean).join(' ');

/** Copying a file or checking it out changes its date, so that counts only where the recording has none. */
export const recordedAtMs = ({ startedAt = '', modifiedAt }: Build & { modifiedAt: string }): number =>
  Date.parse(startedAt) || Date.parse(modifiedAt);
