/** Text for XML or HTML. XML has no way to write most control characters, so they are replaced. */
export const escapeMarkup = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd').replace(/[<>&"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
