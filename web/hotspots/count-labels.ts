export const countLabels = { samples: 'Samples', calls: 'Calls', events: 'Events', none: '' };
