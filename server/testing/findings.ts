import type { Finding } from '../contract/schemas/diagnosis.ts';
import { diagnose } from '../diagnosis/diagnose.ts';
import type { Dataset } from '../model/dataset.ts';

export const findingsOf = (dataset: Dataset): Finding[] => diagnose(dataset).findings;
