// The value of the filter `request` is a route, or a route with some of its requests after an @.

export const cohorts = ['slowest', 'typical'] as const;
export type Cohort = (typeof cohorts)[number];

export interface RequestKey {
  route: string;
  cohort?: Cohort;
  /** One request goes by when it started, which outlives a new decode. */
  startMs?: string;
}

export function parseRequestKey(key: string): RequestKey {
  const [, route = key, cohort, startMs] = /^(.+)@(?:(slowest|typical)|(\d+\.\d{4,}))$/s.exec(key) ?? [];
  return { route, cohort: cohort as Cohort | undefined, startMs };
}

export const keyOfCohort = (route: string, cohort: Cohort): string => `${route}@${cohort}`;

/** To a nanosecond, which is as fine as a trace's clock. */
export const keyOfRequest = (route: string, startMs: number): string => `${route}@${startMs.toFixed(6)}`;
