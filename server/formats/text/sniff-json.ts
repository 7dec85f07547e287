export const startsLikeJson = (text: string): boolean => /^\s*(\{\s*"|\[\s*\{)/.test(text);

/** The output of `dotflame parse` is no snapshot, though names in it could make it look like one. */
export const startsLikeJsonObject = (text: string): boolean => /^\s*\{\s*"(?!snapshot"\s*:)/.test(text);
