import type { RouteDetails, Waterfall } from './schemas/requests.ts';

// A request's own path can hold a secret or a person's name.

export const withoutPaths = (all: RouteDetails): RouteDetails => ({
  ...all,
  requests: all.requests.map((request) => ({ ...request, path: undefined })),
});

export const withoutPath = (all: Waterfall): Waterfall => ({
  ...all,
  request: all.request && { ...all.request, path: undefined },
});
