export const defaultPort = 5173;
