/** How to leave a frame at one address. The caller's stack pointer is `base + offset`, with the return address just below. */
export interface Rule {
  base: 'sp' | 'bp';
  offset: number;
  /** How far below the caller's stack pointer its rbp is saved, if it is. */
  savedBp?: number;
}
