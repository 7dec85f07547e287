export interface Place {
  file?: string;
  line?: number;
}

/** `Cart.cs:42`, or empty where the line is not known. */
export const formatPlace = ({ file, line }: Place): string => (file && line ? `${file}:${line}` : '');

/** A PDB's paths are those of the system that built it. */
export const fileNameOf = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
