using System.Buffers;
using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Xml.Serialization;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Options;

namespace Incidents;

internal sealed class Parcel
{
    public byte[] Label { get; } = new byte[10_000];
}

/// <summary>Of three dictionaries of one type, only the second is never cleaned.</summary>
internal sealed class ThreeIndexes
{
    private readonly Dictionary<int, Parcel> byDepot = [];
    private readonly Dictionary<int, Parcel> byTrackingNumber = [];
    private readonly Dictionary<int, Parcel> byDriver = [];

    public static void Run()
    {
        ThreeIndexes indexes = new ServiceCollection().AddSingleton<ThreeIndexes>().BuildServiceProvider().GetRequiredService<ThreeIndexes>();
        AppContext.SetData("indexes", indexes);
        Program.Repeat(300, number => indexes.byDepot[number % 7] = indexes.byDriver[number % 40] = indexes.byTrackingNumber[number] = new Parcel());
    }
}

/// <summary>Resolves a transient disposable from the root provider, beside a list of its own that stays small.</summary>
internal sealed class RootScope(IServiceProvider services)
{
    private static readonly RootScope Worker = new(new ServiceCollection().AddTransient<Scanner>().BuildServiceProvider());

    private sealed class Scanner : IDisposable
    {
        private readonly byte[] buffer = new byte[10_000];

        public void Dispose() => Array.Clear(buffer);
    }

    public static void Run() => Program.Repeat(300, _ => Worker.Scan());

    private void Scan() => services.GetRequiredService<Scanner>().Dispose();
}

/// <summary>Remembers an object of each plugin that it unloads.</summary>
internal static class KeptPlugins
{
    private static readonly List<object> Audit = [];

    public sealed class Plugin
    {
        public static readonly byte[] Table = new byte[200_000];

        public int Size { get; } = Table.Length;
    }

    public static void Run() => Program.Repeat(10, _ =>
    {
        var context = new AssemblyLoadContext("plugin", isCollectible: true);
        Audit.Add(context.LoadFromAssemblyPath(Path.Combine(AppContext.BaseDirectory, "Incidents.dll")).CreateInstance(typeof(Plugin).FullName!)!);
        context.Unload();
    });
}

/// <summary>Each value refers to its own table, and the key lives for ever.</summary>
internal static class WeakTables
{
    private static readonly Depot Home = new();

    private sealed class Depot;

    private sealed record Note(object Table, Parcel Parcel);

    public static void Run() => Program.Repeat(300, _ =>
    {
        ConditionalWeakTable<Depot, Note> table = [];
        table.Add(Home, new Note(table, new Parcel()));
    });
}

internal static class WeakValues
{
    private static readonly Depot Home = new();
    private static readonly ConditionalWeakTable<Depot, List<Parcel>> Sent = [];

    private sealed class Depot;

    public static void Run() => Program.Repeat(300, _ => Sent.GetOrCreateValue(Home).Add(new Parcel()));
}

internal static class Delays
{
    private static readonly ConcurrentDictionary<int, string> Offers = [];

    public static void Run() => Program.Repeat(3000, number => Offer(number % 5));

    private static void Offer(int key)
    {
        Offers[key] = "free delivery";
        Task.Delay(TimeSpan.FromDays(2)).ContinueWith(_ => Offers.TryRemove(key, out string? _));
    }
}

internal static class Pooled
{
    public static void Run() => Program.Repeat(1, round => ArrayPool<byte>.Shared.Return(ArrayPool<byte>.Shared.Rent(round == 0 ? 16 : 1 << 25)));
}

/// <summary>Only the runtime's own store leads to them.</summary>
internal static class AppData
{
    private sealed record Receipt(byte[] Image);

    public static void Run() => Program.Repeat(300, Issue);

    private static void Issue(int number) => AppContext.SetData($"receipt {number}", new Receipt(new byte[10_000]));
}

/// <summary>The only path to the container leads through a timer and a worker that have nothing to do with the leak.</summary>
internal sealed class SleepingWorker(ServiceProvider services)
{
    public static void Run()
    {
        WeakReference worker = Start();
        Program.Repeat(300, _ => ((SleepingWorker)worker.Target!).Queue.Enqueue(new Parcel()));
    }

    private Queue<Parcel> Queue => services.GetRequiredService<Queue<Parcel>>();

    private static WeakReference Start()
    {
        var worker = new SleepingWorker(new ServiceCollection().AddSingleton(_ => new Queue<Parcel>()).BuildServiceProvider());
        // A thread that has ended leaves no root.
        Stage.Start("Starter", () => _ = worker.SleepAsync()).Join();
        return new WeakReference(worker);
    }

    private async Task SleepAsync()
    {
        await Task.Delay(TimeSpan.FromHours(1));
        Queue.Clear();
    }
}

internal static class PerThread
{
    [ThreadStatic]
    private static List<Parcel>? seen;

    public static void Run() => Program.Repeat(300, _ => (seen ??= []).Add(new Parcel()));
}

internal static class Local
{
    private static readonly ThreadLocal<List<Parcel>> Seen = new(() => []);

    public static void Run() => Program.Repeat(300, _ => Seen.Value!.Add(new Parcel()));
}

/// <summary>The class has no object, and no module lists it.</summary>
internal static class GenericStatic
{
    private static class Registry<T>
    {
        public static readonly List<T> All = [];
    }

    public static void Run() => Program.Repeat(300, _ => Registry<Parcel>.All.Add(new Parcel()));
}

/// <summary>Small pinned buffers lie between data that dies later.</summary>
internal static class PinnedBuffers
{
    private static readonly List<Receiver> Receivers = [];

    private sealed class Receiver
    {
        public GCHandle Handle { get; } = GCHandle.Alloc(new byte[100], GCHandleType.Pinned);
    }

    public static void Run() => Program.InRounds(() =>
    {
        List<byte[]> batch = [];
        for (int count = 0; count < 1000; count++)
        {
            Receivers.Add(new Receiver());
            batch.Add(new byte[50_000]);
            Array.Fill(batch[^1], (byte)1);
        }
        batch.Clear();
        GC.Collect();
    });
}

/// <summary>Each image has native pixels, and is left to its finalizer. Too little is allocated for a collection to come.</summary>
internal static class UndisposedImages
{
    private sealed class Image
    {
        private static readonly byte[] White = [.. Enumerable.Repeat((byte)255, 1 << 20)];
        private readonly nint pixels = Marshal.AllocHGlobal(White.Length);

        ~Image() => Marshal.FreeHGlobal(pixels);

        public void Clear() => Marshal.Copy(White, 0, pixels, White.Length);
    }

    /// <summary>It has a finalizer too, and is made more often, but could hold no native memory.</summary>
    private sealed class Lease
    {
        ~Lease() => GC.KeepAlive(this);
    }

    public static void Run() => Program.Repeat(40, _ =>
    {
        Draw();
        GC.KeepAlive(new[] { new Lease(), new Lease() });
    });

    private static void Draw() => new Image().Clear();
}

/// <summary>One of a container's services grows, and only the framework's objects lead to the container.</summary>
internal static class HostedService
{
    private sealed class Service<T>;

    private sealed class Archive
    {
        public ConcurrentDictionary<int, Parcel> Parcels { get; } = [];
    }

    public static void Run()
    {
        ServiceProvider services = new ServiceCollection().AddSingleton<Archive>().AddSingleton(typeof(Service<>)).BuildServiceProvider();
        Array.ForEach([typeof(int), typeof(long), typeof(byte), typeof(char), typeof(bool)], type => services.GetRequiredService(typeof(Service<>).MakeGenericType(type)));
        AppContext.SetData("host", new List<object> { services });
        Program.Repeat(3000, number => services.GetRequiredService<Archive>().Parcels[number] = new Parcel());
    }
}

/// <summary>The token's list of callbacks is reached from both of its ends.</summary>
internal static class LinkedTokens
{
    private sealed class Job
    {
        private readonly Parcel parcel = new();

        public void Abandon() => GC.KeepAlive(parcel);
    }

    private static readonly CancellationTokenSource Shutdown = new();
    private static readonly CancellationTokenRegistration First = Shutdown.Token.Register(() => { });

    public static void Run() => Program.Repeat(300, _ => CancellationTokenSource.CreateLinkedTokenSource(Shutdown.Token).Token.Register(new Job().Abandon));
}

/// <summary>The channel's reader is stuck, and refers to it too.</summary>
internal static class Backlog
{
    private sealed class Relay
    {
        public readonly System.Threading.Channels.Channel<Parcel> Outbox = System.Threading.Channels.Channel.CreateUnbounded<Parcel>();

        public async Task SendAsync()
        {
            await foreach (Parcel parcel in Outbox.Reader.ReadAllAsync())
            {
                await Task.Delay(TimeSpan.FromDays(1));
                GC.KeepAlive(this);
            }
        }
    }

    private static readonly WeakReference<Relay> Running = new(null!);

    public static void Run()
    {
        Start();
        Program.Repeat(300, Submit);
    }

    private static void Start()
    {
        var relay = new Relay();
        Running.SetTarget(relay);
        _ = relay.SendAsync();
    }

    private static void Submit(int number) => _ = Running.TryGetTarget(out Relay? relay) && relay.Outbox.Writer.TryWrite(new Parcel());
}

/// <summary>Only the plainest constructors of XmlSerializer keep what they generate.</summary>
public static class Serializers
{
    public sealed class Waybill
    {
        public int Number { get; set; }
    }

    public static void Run() => Program.Repeat(60, _ => GC.KeepAlive(new XmlSerializer(typeof(Waybill), new XmlRootAttribute("bill"))));
}

/// <summary>Too little to count for a type of the framework's.</summary>
internal static class Labels
{
    private static readonly List<Label> All = [];

    private sealed record Label(byte[] Text);

    public static void Run() => Program.Repeat(300, _ => All.Add(new Label(new byte[1000])));
}

/// <summary>Each listens for changes of its options, and drops what would end that.</summary>
internal sealed class Listeners
{
    private static readonly ServiceProvider Services = new ServiceCollection().AddOptions().BuildServiceProvider();
    private readonly byte[] rates = new byte[10_000];

    public static void Run() => Program.Repeat(300, _ => Services.GetRequiredService<IOptionsMonitor<object>>().OnChange(new Listeners().Reload));

    private void Reload(object options, string? name) => Array.Clear(rates);
}
