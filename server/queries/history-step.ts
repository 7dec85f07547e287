import { findStep } from '../diagnosis/change/step.ts';
import { defineQuery } from './definition.ts';

export const historyStep = defineQuery({
  name: 'history/step',
  description: "How the selected method's amount changed between two snapshots, if beyond the noise",
  needs: 'runs',
  run: findStep,
});
