/** A click is what the page sends for one: the graph and both tables. True if all were answered. */
export async function click(url: string, query: string): Promise<boolean> {
  const routes = [
    `graph?${query}`,
    `hotspots?table=inclusive&limit=50&${query}`,
    `hotspots?table=exclusive&limit=50&${query}`,
  ];
  const answered = routes.map((route) =>
    fetch(`${url}api/${route}`).then(
      async (response) => (await response.arrayBuffer()) && response.ok,
      () => false,
    ),
  );
  return (await Promise.all(answered)).every(Boolean);
}
