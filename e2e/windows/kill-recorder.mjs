// Starts the helper's recorder on a process, and kills it while it samples: node kill-recorder.mjs HELPER PID FILE.
import { spawn } from 'node:child_process';

const [helper, pid, file] = process.argv.slice(2);
const recorder = spawn('dotnet', [helper, 'record'], { detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
const providers = [{ name: 'Microsoft-Windows-DotNETRuntime', level: 4, keywords: '1' }];
const record = { pid: Number(pid), draft: file, file, overwrite: false, bufferMb: 16, isLaunched: false, providers };
recorder.stdin.write(`${JSON.stringify({ record: { ...record, sampler: 'suspend', earlyRundown: false } })}\n`);
recorder.stdout.once('data', (answer) => {
  process.exitCode = String(answer).includes('"started"') ? 0 : 1;
  setTimeout(() => recorder.kill('SIGKILL'), 700);
});
