import { Role, type FrameRule } from '../frame-roles.ts';

const net = 'System.Net.';

/**
 * Files, pipes, sockets, name look-ups and HTTP. Outer frames are listed too, since the JIT inlines the inner ones.
 * Checked against the assemblies of .NET 10 for Linux and .NET 8 for Windows. Of .NET Framework's names only the DNS
 * look-up is checked, against published stacks; Mono's and those of other libraries are not.
 */
export const ioRules: FrameRule[] = [
  // System calls. Any kind of handle may be behind them.
  [Role.wait, 'Interop+Sys.', 'Read ReadV Write Poll WaitForSocketEvents'],
  [Role.wait | Role.file, 'Interop+Sys.', 'PRead PReadV PWrite PWriteV FSync FLock'],
  [Role.wait, 'Interop+Kernel32.', 'ReadFile WriteFile FlushFileBuffers WriteConsole* ConnectNamedPipe'],
  [Role.wait, 'Microsoft.Win32.Win32Native.', 'ReadFile WriteFile FlushFileBuffers WriteConsole*'],
  [
    Role.waitAtLeaf,
    'System.',
    `ConsolePal.Write ConsolePal.WriteFromConsoleStream ConsolePal+UnixConsoleStream.Write
     ConsolePal+WindowsConsoleStream.WriteFileNative IO.__ConsoleStream.WriteFileNative`,
  ],

  // Files and pipes.
  [
    Role.file,
    'System.IO.',
    `File.* FileInfo.* FileStream.* FileSystem.* Directory.* DirectoryInfo.* RandomAccess.* Strategies.* Enumeration.*
     MonoIO.* Pipes.PipeStream.* Pipes.NamedPipeClientStream.*`,
  ],
  [Role.file, 'Microsoft.Win32.SafeHandles.', 'SafeFileHandle.Open SafeFileHandle.CreateFile'],
  [
    Role.waitAtLeaf,
    'System.IO.',
    `RandomAccess.ReadAtOffset RandomAccess.WriteAtOffset RandomAccess.FlushToDisk Strategies.OSFileStreamStrategy.Read
     Strategies.OSFileStreamStrategy.Write Strategies.FileStreamHelpers.FlushToDisk FileStream.ReadNative
     FileStream.ReadFileNative FileStream.WriteNative FileStream.WriteFileNative MonoIO.Read MonoIO.Write
     Pipes.PipeStream.Read Pipes.PipeStream.ReadCore Pipes.PipeStream.ReadFileNative Pipes.PipeStream.Write
     Pipes.PipeStream.WriteCore Pipes.PipeStream.WriteFileNative`,
  ],

  [
    Role.asks,
    'System.IO.',
    'File.Write* File.Append* FileStream.Write* FileStream.Flush* RandomAccess.Write* RandomAccess.FlushToDisk Strategies.*.Flush*',
  ],
  [Role.asks, 'Interop+', 'Sys.PWrite* Sys.FSync Kernel32.FlushFileBuffers'],
  [Role.runsChild, 'System.Diagnostics.Process.', 'Start StartCore WaitForExit WaitForExitCore'],

  // Sockets. SocketPal's receives and sends are no waits: asynchronous calls use them too, and never block there.
  [
    Role.wait | Role.network,
    `${net}Sockets.`,
    `Socket.Receive Socket.ReceiveFrom Socket.ReceiveMessageFrom Socket.Send Socket.SendTo Socket.Accept Socket.Connect
     Socket.Poll Socket.Select Socket.Receive_internal Socket.Poll_internal
     SocketPal.Accept SocketPal.Connect SocketPal.Poll SocketPal.Select SocketAsyncContext.Receive
     SocketAsyncContext.ReceiveFrom SocketAsyncContext.PerformSyncOperation`,
  ],
  [
    Role.waitAtLeaf | Role.network,
    `${net}Sockets.`,
    'NetworkStream.Read NetworkStream.ReadByte NetworkStream.Write TcpClient.Connect UdpClient.Receive',
  ],
  [Role.waitAtLeaf, net, 'Sockets.SocketAsyncEngine.EventLoop'],
  [
    Role.network,
    net,
    'Security.SslStream.Read Sockets.SocketPal.TryCompleteReceive* Sockets.SocketPal.TryCompleteSendTo',
  ],
  [
    Role.network | Role.asks,
    net,
    `Sockets.Socket.Send Sockets.Socket.Connect Sockets.NetworkStream.Write Sockets.TcpClient.Connect
     Security.SslStream.Write Security.SslStream.AuthenticateAsClient Mail.SmtpClient.Send FtpWebRequest.GetResponse
     NetworkInformation.Ping.Send Dns.*`,
  ],
  [
    Role.wait | Role.network,
    net,
    `NameResolutionPal.TryGetAddrInfo NameResolutionPal.TryGetNameInfo Dns.TryGetAddrInfo Dns.GetAddrInfo
     UnsafeNclNativeMethods+*.getaddrinfo UnsafeNclNativeMethods+*.GetAddrInfoW UnsafeNclNativeMethods+OSSOCK.recv
     UnsafeNclNativeMethods+OSSOCK.select`,
  ],
  [
    Role.wait | Role.network,
    'Interop+',
    'Sys.GetHostEntryForName Sys.GetNameInfo Winsock.GetAddrInfoW Winsock.recv Winsock.select Winsock.accept',
  ],

  // HTTP. A synchronous Send runs the same state machines as SendAsync, and blocks inside them.
  [Role.http, net, 'Http.* HttpWebRequest.* HttpWebResponse.* WebClient.* ConnectStream.*'],
  [
    Role.http,
    '',
    `Microsoft.Extensions.Http.* RestSharp.RestClient.Execute* RestSharp.RestClientExtensions.Execute*
     System.Web.Services.Protocols.SoapHttpClientProtocol.Invoke System.ServiceModel.Channels.HttpChannelFactory.*
     Azure.Core.Pipeline.HttpPipeline.Send Amazon.Runtime.Internal.HttpHandler.InvokeSync`,
  ],
  [
    Role.network | Role.asks,
    '',
    'System.ServiceModel.Channels.ServiceChannel.Call Grpc.*CallInvoker.BlockingUnaryCall',
  ],
];
