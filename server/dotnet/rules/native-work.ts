import { Role, type FrameRule } from '../frame-roles.ts';

/** Native code that has nothing to wait for, so that a long stay in it is work. */
export const nativeWorkRules: FrameRule[] = [
  [
    Role.computes,
    'Interop+',
    'ZLib.* zlib.* Brotli.* Crypto.Evp* Crypto.Hmac* Crypto.Pbkdf2 Crypto.Rsa* BCrypt.* Globalization.*',
  ],
  [
    Role.computes,
    'System.',
    `Buffer.* SpanHelpers.* Array.* String.* Math.* MathF.* Enum.* Number.* RuntimeType* RuntimeMethodHandle.* GC.Allocate*
     GC.Collect GC._Collect Exception.* Runtime.EH.* Runtime.CompilerServices.CastHelpers.* Reflection.Emit.*
     Runtime.CompilerServices.RuntimeHelpers.CompileMethod Diagnostics.StackTrace.* Diagnostics.StackFrameHelper.*
     IO.Compression.Deflater.* IO.Compression.Inflater.* IO.Compression.ZLibNative* IO.Compression.Brotli*coder.*
     Security.Cryptography.Pbkdf2Implementation.* Security.Cryptography.Rfc2898DeriveBytes.*
     Security.Cryptography.HashProviderDispenser* Globalization.CompareInfo.*`,
  ],
  [Role.computes, '', '[Garbage?collection]'],
];
