export interface EventType {
  provider: string;
  name: string;
}

/** Every event of a trace. */
export interface EventTables {
  /** One row per event, in time order. Events at the same time are in the file's order. */
  rows: {
    timeMs: Float64Array;
    thread: Int32Array;
    /** The root for an event without a stack. */
    node: Int32Array;
    payload: Int32Array;
  };
  /** Events of one type may share a row, as all samples of managed code do. */
  payloads: {
    type: Int32Array;
    /** Where its text ends, which is where the next begins. */
    end: Int32Array;
    /** -1 for one that is too long or too unusual to have a shape. */
    shape: Int32Array;
  };
  /** Payloads of one shape have the same text, apart from hexadecimal digits. The example is one of them. */
  shapes: { example: Int32Array };
  /**
   * UTF-8. A payload is `Activity=ID` or nothing, then each field as `fieldSeparator` and `NAME=VALUE`, then
   * `payloadTerminator`. SQL is masked already. It is for the local user only.
   */
  text: { bytes: Uint8Array };
}

export const eventTableNames = ['rows', 'payloads', 'shapes', 'text'] as const;

export const fieldSeparator = '\x1f';
export const payloadTerminator = '\x1e';
