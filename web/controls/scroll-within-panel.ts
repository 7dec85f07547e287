const marginPx = 72;

/** Brings a row into its panel's sight. `scrollIntoView` would also scroll a page of stacked panels, away from the user. */
export function scrollWithinPanel(row: HTMLElement): void {
  const body = row.closest('.panel-body');
  if (!body) return;
  const [inner, outer] = [row.getBoundingClientRect(), body.getBoundingClientRect()];
  const above = inner.top - outer.top - marginPx;
  const below = inner.bottom - outer.bottom + marginPx;
  body.scrollTop += above < 0 ? above : Math.min(above, Math.max(0, below));
}
