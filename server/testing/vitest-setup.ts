import { afterAll } from 'vitest';
import { removeScratch } from './programs.ts';

afterAll(removeScratch);
