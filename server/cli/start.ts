#!/usr/bin/env node
import { useBytecode } from '../platform/code-cache.ts';

useBytecode(import.meta.dirname);
void import('./main.ts');
