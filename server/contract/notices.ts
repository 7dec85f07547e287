/** Says that part of a query could not be applied. Code goes by `code` and `values`; only people read `message`. */
export interface Notice {
  code: string;
  values: Record<string, string | number>;
  message: string;
}

export const notice = (code: string, message: string, values: Notice['values'] = {}): Notice => ({
  code,
  values,
  message,
});

export const isSameNotice = (a: Notice, b: Notice): boolean =>
  a.code === b.code && JSON.stringify(a.values) === JSON.stringify(b.values);

/** Notices as a response holds them. `notices` is a released field, and has only the messages. */
export const noticeFields = (noticeDetails: Notice[]): { notices: string[]; noticeDetails: Notice[] } => ({
  notices: noticeDetails.map(({ message }) => message),
  noticeDetails,
});
