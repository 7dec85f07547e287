// Stands in for the diagnostic port of a .NET process on Windows. The argument says how it answers.
import { createServer } from 'node:net';

// A header of 24 bytes' length for a server's error, and then the code for an unknown command.
const unknownCommand = Buffer.from('DOTNET_IPC_V1\0\x18\0\xff\xff\0\0\x85\x13\x13\x80', 'latin1');

// A whole header with no known answer in it. Wine does not always pass on that a pipe was closed, so half of one would be silence.
const nonsense = Buffer.from('NOT A RUNTIME \x14\0\x07\x07\0\0', 'latin1');

const manners = {
  old: (socket) => socket.write(unknownCommand),
  silent: () => {},
  nonsense: (socket) => socket.write(nonsense),
};

createServer((socket) => socket.on('error', () => {}).once('data', () => manners[process.argv[2]](socket))).listen(
  `\\\\.\\pipe\\dotnet-diagnostic-${process.pid}`,
  () => console.log(`listening as ${process.pid}`),
);
