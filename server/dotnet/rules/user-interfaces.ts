import { Role, type FrameRule } from '../frame-roles.ts';

const forms = 'System.Windows.Forms.';
/** A loop waits while it is the innermost frame. What it calls is work. */
const loop = Role.idles | Role.waitAtLeaf;

/**
 * Message loops, and the frames through which they call handlers. Checked against the assemblies of Windows Desktop 10,
 * AvaloniaUI/Avalonia's Win32DispatcherImpl.cs, and published stacks of Avalonia and .NET Framework. WinUI, AppKit and
 * GTK are not checked.
 */
export const userInterfaceRules: FrameRule[] = [
  // WPF.
  [
    Role.idles,
    'System.Windows.',
    'Application.Run* Window.ShowDialog Threading.Dispatcher.Run Threading.Dispatcher.PushFrame',
  ],
  [loop, 'System.Windows.', 'Threading.Dispatcher.PushFrameImpl Threading.Dispatcher.GetMessage MessageBox.Show*'],
  [Role.idles | Role.wait, 'MS.Win32.', '*GetMessageW'],
  [
    Role.runsWork,
    '',
    `System.Windows.Threading.DispatcherOperation.Invoke* System.Windows.Threading.Dispatcher.ProcessQueue
     System.Windows.Threading.Dispatcher.TranslateAndDispatchMessage MS.Win32.HwndSubclass.SubclassWndProc
     MS.Win32.HwndWrapper.WndProc`,
  ],

  // Windows Forms.
  [
    Role.idles,
    forms,
    'Application.Run* Application+ThreadContext.RunMessageLoop* Form.ShowDialog CommonDialog.ShowDialog',
  ],
  [loop, forms, 'Application+*.FPushMessageLoop Application+*.LocalModalMessageLoop MessageBox.Show*'],
  [Role.idles | Role.wait, forms, '*.WaitMessage'],
  [
    Role.runsWork,
    forms,
    'NativeWindow.Callback NativeWindow.DebuggableCallback Control.WndProc Control.InvokeMarshaledCallback*',
  ],

  // Windows itself.
  [Role.idles | Role.wait, '', 'Interop+User32.WaitMessage Windows.Win32.PInvoke*.WaitMessage'],
  [
    loop,
    '',
    `Interop+User32.GetMessage Interop+User32.GetMessageA Interop+User32.GetMessageW Windows.Win32.PInvoke*.GetMessage
     Microsoft.Win32.SystemEvents.WindowThreadProc Microsoft.UI.Xaml.Application.Start
     ABI.Microsoft.UI.Xaml.IApplicationStatics*.Start`,
  ],
  [
    Role.waitAtLeaf,
    '',
    `Microsoft.Win32.UnsafeNativeMethods.MsgWaitForMultipleObjects* Interop+User32.MsgWaitForMultipleObjects*
     System.Windows.Forms.UnsafeNativeMethods.MsgWaitForMultipleObjects* Windows.Win32.PInvoke*.MsgWaitForMultipleObjects*`,
  ],
  [Role.runsWork, 'Microsoft.Win32.', 'SystemEvents.WindowProc'],

  // Avalonia.
  [Role.idles, 'Avalonia.', 'Threading.Dispatcher.MainLoop Threading.Dispatcher.PushFrame'],
  [
    loop,
    'Avalonia.',
    `Win32.Win32DispatcherImpl.RunLoop Win32.Win32Platform.RunLoop Win32.Interop.UnmanagedMethods.GetMessage
     X11.X11PlatformThreading.RunLoop X11.X11PlatformThreading.epoll_wait Native.DispatcherImpl.RunLoop
     Native.Interop.Impl.*.RunLoop`,
  ],
  [
    Role.runsWork,
    'Avalonia.',
    `Threading.Dispatcher.ExecuteJob* Threading.JobRunner.RunJobs Win32.WindowImpl.*WndProc X11.X11Window.OnEvent
     X11.X11Window.DispatchInput`,
  ],

  // Apple's systems, GTK and Tizen.
  [
    loop,
    '',
    `UIKit.UIApplication.Main UIKit.UIApplication.UIApplicationMain UIKit.UIApplication.xamarin_UIApplicationMain
     AppKit.NSApplication.Main AppKit.NSApplication.NSApplicationMain Gtk.Application.Run Gtk.Application.gtk_main
     Tizen.Applications.CoreBackend.*Backend.Run`,
  ],
  [Role.runsWork, 'Foundation.', 'NSAsync*Dispatcher.Apply NSActionDispatcher.Apply'],
  [Role.wait, '', 'Interop+RunLoop.CFRunLoopRun'],
];
