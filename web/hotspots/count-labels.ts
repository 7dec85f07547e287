export const countLabels = { samples: 'Samples', calls: 'Calls', events: 'Events', objects: 'Objects', none: '' };
