/** A source file as a PDB names it. Its path is the build machine's, and comes from a stranger. */
export interface SourceFile {
  path: string;
  /** `sha256:HEX` or `sha1:HEX`, or empty where the snapshot has none. */
  checksum: string;
  /** Its Source Link address. */
  url?: string;
  /** Its text as the PDB embeds it, in Base64. It is as private as the file. */
  embedded?: string;
  /** For a line that calls methods of its own module, all that it calls, as docs/reference.md has it for `Points`. */
  calls?: Partial<Record<number, string>>;
}

/** Why a PDB with a module's name was of no use. A module without a problem and without lines had no PDB. */
export interface PdbProblem {
  module: string;
  problem: 'stale' | 'windows' | 'damaged';
}

/** Where each function that has source lies in it. `file` is an index into the dataset's `sourceFiles`. */
export interface MethodLines {
  fn: Int32Array;
  file: Int32Array;
  line: Int32Array;
  endLine: Int32Array;
}

/**
 * A second tree, of only the frames that have source, split by line. The call tree stays by method, so no total depends
 * on whether a PDB was found. Row 0 is the root, and line 0 is code that stands for no line.
 */
export interface LineFrames {
  parent: Int32Array;
  /** The frame's node in the tree as it was decoded. */
  node: Int32Array;
  fn: Int32Array;
  file: Int32Array;
  line: Int32Array;
  /** A later line, where the JIT has merged statements and the frame may be in any of them. */
  lastLine: Int32Array;
}

/** When each thread's innermost line frame changed. Rows of time take their lines from these. A thread's are in time order. */
export interface LineRuns {
  thread: Int32Array;
  startMs: Float64Array;
  lineFrame: Int32Array;
}

/** How the lines of a step after an await go on in the methods that awaited it. Row 0 is for a stack that is as recorded. */
export interface LineJoins {
  /** The step's first node in the decoded tree. The line frames above it belong to whoever resumed it. */
  first: number[];
  /** The awaiting stack, which may be joined in its turn. */
  lineFrame: number[];
  outer: number[];
}

export interface LineTables {
  methods: MethodLines;
  /** Absent where the snapshot does not say which line a frame is at. */
  frames?: LineFrames;
  runs?: LineRuns;
}

export const lineTableNames = ['methods', 'frames', 'runs'] as const;
