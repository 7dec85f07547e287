// It is kept in the environment, which query workers inherit.

/** Whether reports and assistants get the messages and paths that a snapshot holds. The owner's page always does. */
export const keepsSensitive = (): boolean => process.env.DOTFLAME_KEEP_SENSITIVE === '1';

export function keepSensitive(): void {
  process.env.DOTFLAME_KEEP_SENSITIVE = '1';
}
