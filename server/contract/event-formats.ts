/** Whether a snapshot of this format is made of events, which can then be listed. */
export const hasEvents = (format: string): boolean => format === 'nettrace' || format === 'netperf';
