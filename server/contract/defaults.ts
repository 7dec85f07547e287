export const defaultPort = 5173;

/** How many rows of a table the page asks for at first. */
export const firstPageRows = 30;

/** The limits of one answer about threads over time. */
export const mostLanes = 200;
export const mostColumns = 2000;

/** While a large trace's events are listed, a search goes through ever more of its start. */
export const firstEventsMb = [2, 8, 32, 128, 512];
