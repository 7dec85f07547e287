/** Each of these has a program in helper-dotnet/Cases.Remedies that gets faster by following it. */
export const advice = {
  keepRegex: 'If the pattern is the same each time, keep the Regex in a static field, or use [GeneratedRegex].',
  keepBuilt: 'Build the options, mapping, template or delegate once, and reuse it.',
  testFirst: 'Test first, or use a Try method.',
  buildString: 'Each concatenation copies the whole text: use a StringBuilder.',
  clearTracker:
    'Change detection compares all that the context tracks, at every call. Save once for many rows, or clear its ChangeTracker.',
  rentArrays: 'Reuse that memory: rent arrays from ArrayPool, and build texts in a StringBuilder.',
  leaveCollections: 'Leave the timing of collections to the runtime.',
  reuseObjects: 'Allocate less there, above all of what stays alive for a while.',
  logLess: 'Log less on this path: raise the level, or write one line for a batch.',
  transaction: 'Each commit waits for the disk: put many rows in one transaction.',
  flushLess: 'Flush to the disk once for many writes.',
  leaveLock: 'Do that work outside the lock.',
  awaitIt: 'Await in place of blocking, so that the thread is free meanwhile.',
  readOutput:
    'One such wait lasts throughout. If the program should have ended, read its redirected output before waiting, since a full pipe stops it.',
  batch: 'Ask for all of them at once.',
  moreConnections: 'Raise MaxConnectionsPerServer, if that server can take more.',
};
