import type { Scenario } from './service.ts';

export interface RouteLoad {
  /** As dotflame names it. Each request gets a number from 1 to 40 for `{id}`. */
  route: string;
  query?: string;
  clients: number;
  /** On average, between an answer and that client's next request. */
  pauseMs: number;
  /** In place of the least number of requests that every route gets. */
  atLeast?: number;
  /** Each client sends one request, and expects no answer. */
  hangs?: boolean;
}

/** It is in a query string, so no recording by dotflame may hold it. */
export const privateEmail = 'someone@example.com';

/** Light enough for two cores, so that no route is slow through another's fault. Every client ends with /health. */
export const loads: Record<Scenario, RouteLoad[]> = {
  orders: [
    { route: 'GET /quote', clients: 3, pauseMs: 20 },
    { route: 'GET /orders', clients: 1, pauseMs: 300 },
    { route: 'GET /orders/{id}', clients: 1, pauseMs: 80 },
    { route: 'GET /validate', query: `?email=${privateEmail}`, clients: 1, pauseMs: 80 },
    { route: 'GET /report', clients: 1, pauseMs: 30 },
    { route: 'GET /legacy', clients: 1, pauseMs: 30 },
    { route: 'GET /reserve', clients: 6, pauseMs: 10 },
    { route: 'GET /product', clients: 1, pauseMs: 60 },
    { route: 'GET /search', clients: 1, pauseMs: 5 },
    { route: 'GET /import', clients: 1, pauseMs: 100 },
    { route: 'POST /refunds', clients: 1, pauseMs: 100 },
    { route: 'GET /never', clients: 3, pauseMs: 0, hangs: true },
  ],
  healthy: [
    { route: 'GET /orders', clients: 1, pauseMs: 60 },
    { route: 'GET /orders/{id}', clients: 2, pauseMs: 50 },
    { route: 'GET /stock/{id}', clients: 2, pauseMs: 50 },
    { route: 'GET /products/{id}', clients: 2, pauseMs: 70 },
    { route: 'GET /bestsellers', clients: 1, pauseMs: 15 },
    { route: 'POST /labels/{id}', clients: 1, pauseMs: 40 },
  ],
};
