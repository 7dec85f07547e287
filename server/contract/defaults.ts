export const defaultPort = 5173;

/** How many rows of a table the page asks for at first. */
export const firstPageRows = 30;
