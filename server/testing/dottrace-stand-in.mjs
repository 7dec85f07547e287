#!/usr/bin/env node
// Plays JetBrains' dottrace from its documentation, and fails on whatever that does not allow.
import { spawn } from 'node:child_process';
import { appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const { snapshot, log, failWith, savesNothing, childPid, staysSilent } = JSON.parse(process.env.DOTTRACE_SCRIPT);
const note = (entry) => appendFileSync(log, `${JSON.stringify(entry)}\n`);
const say = (message) => process.stdout.write(`\uFEFF##dotTrace[${message}]\r\n`);
function fail(reason, exitCode = 65) {
  console.error(reason);
  process.exit(exitCode);
}

const [verb, ...rest] = process.argv.slice(2);
note([verb, ...rest]);
const split = rest.indexOf('--');
if (verb !== 'attach' && (verb !== 'start' || split < 0)) fail('Unknown command');
const flags = verb === 'attach' ? rest.slice(1) : rest.slice(0, split);
const known =
  /^--(framework=\w+|propagate-exit-code|profiling-type=(Sampling|Tracing)|timeout=\d+s|save-to=.+|overwrite|profile-child|time-measurement=\w+|service-input=.+\.svc|service-output=on)$/;
for (const flag of flags) if (!known.test(flag)) fail(`Unknown option ${flag}`);
const valueOf = (name) => flags.find((flag) => flag.startsWith(`--${name}=`))?.slice(name.length + 3);
const file = valueOf('save-to');
if (!file || !valueOf('service-input') || !valueOf('service-output')) fail('An option is missing');
if (!existsSync(valueOf('service-input'))) fail('The file of service messages is missing');
if (verb === 'attach' && valueOf('framework')) fail('--framework goes with start');
if (verb === 'start' && !valueOf('framework') && process.platform !== 'win32') fail('--framework is missing');
if (verb === 'attach' && valueOf('profiling-type') === 'Tracing') fail('Attach allows Sampling only');
if (existsSync(file) && !flags.includes('--overwrite')) fail('The snapshot exists');
if (failWith) fail('Unable to attach: the process is not managed', failWith);

const program = verb === 'start' && spawn(rest[split + 1], rest.slice(split + 2), { stdio: 'inherit' });
const pid = program ? program.pid : Number(rest[0]) || 4242;
if (program) note({ launched: pid });

let state = 'starting';
async function save() {
  state = 'saving';
  for (const each of savesNothing ? [] : [pid, childPid].filter(Boolean)) {
    // Saving takes a while, in which a hasty disconnect would arrive.
    await new Promise((resolve) => setTimeout(resolve, 100));
    const target = each === pid ? file : file.replace(/\.dtp$/, `.${each}.dtp`);
    for (const part of readdirSync(dirname(snapshot)))
      copyFileSync(join(dirname(snapshot), part), target + part.slice(basename(snapshot).length));
    say(`"snapshot-saved", {pid: ${each}, filename: ${JSON.stringify(target)}}`);
  }
  state = 'saved';
}
const exitCode = () => (flags.includes('--propagate-exit-code') && program.exitCode) || 0;
const finish = () => state === 'profiling' && save().then(() => process.exit(exitCode()));

let linesRead = 0;
setInterval(() => {
  const lines = readFileSync(valueOf('service-input'), 'utf8').split('\r').slice(linesRead, -1);
  linesRead += lines.length;
  for (const line of lines) {
    const command = /^\n+##dotTrace\["(get-snapshot|disconnect)"\]$/.exec(line)?.[1];
    note(command ?? line);
    if (command === 'get-snapshot' && state === 'profiling') void save();
    else if (command === 'disconnect' && state === 'saved') process.exit(0);
    else fail(`Unexpected while ${state}: ${JSON.stringify(line)}`);
  }
}, 20);

console.log('dotTrace command-line profiler (stand-in)');
say('"ready"');
if (!staysSilent) {
  setTimeout(() => {
    state = 'profiling';
    for (const each of [pid, childPid].filter(Boolean)) {
      say(`"connected", {"pid": ${each}, "name": "Shop"}`);
      say(`"started", {pid: ${each}}`);
    }
    note('started');
    if (valueOf('timeout')) setTimeout(finish, parseInt(valueOf('timeout')) * 1000);
    if (program && program.exitCode !== null) finish();
    else if (program) program.on('exit', finish);
  }, 100);
}
